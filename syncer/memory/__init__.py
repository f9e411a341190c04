"""Getting the rules read: recall, hooks, check and install."""
