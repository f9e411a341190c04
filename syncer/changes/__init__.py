"""Find the changes between a base and a project, give them ids, and suggest tags."""
