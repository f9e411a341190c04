"""Making a template of your own, and releasing it."""
