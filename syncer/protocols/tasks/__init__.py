"""Gated tasks with red and blue review, kept as files under .workflow/tasks."""
