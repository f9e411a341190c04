"""Across machines: handoffs through context.md and the remote."""
