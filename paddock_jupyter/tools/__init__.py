"""What an agent may call, the same for every engine."""
