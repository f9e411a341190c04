"""What the hooks tell a session, and whether the agents run them."""
