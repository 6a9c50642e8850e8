"""What an agent may do and spend: the policy, approvals, budgets and allowed settings."""
