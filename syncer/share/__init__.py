"""Share a lesson in one step: write it, tag it, propose it, and perhaps publish it."""
