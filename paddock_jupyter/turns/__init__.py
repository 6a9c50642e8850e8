"""Running turns: the queue, approvals, the access policy and recovery."""
