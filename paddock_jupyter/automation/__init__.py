"""What the cheapest model does beside a chat: its title, and a better draft."""
