"""The mechanical steps of the workflows: handoffs, claims, notices and gated tasks."""
