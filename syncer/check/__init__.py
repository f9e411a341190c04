"""The rules of `check`, one kind a module."""
