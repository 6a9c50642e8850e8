"""Where the figures in the agent's replies and Markdown cells came from."""
