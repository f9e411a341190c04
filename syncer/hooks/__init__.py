"""What `hook start` tells a new session."""
