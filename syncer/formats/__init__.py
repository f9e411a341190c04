"""Markdown, data, patterns and plain text, each read as a document of rules."""
