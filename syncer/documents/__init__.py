"""Markdown, data and ignore files as rules, and what must not stand in them."""
