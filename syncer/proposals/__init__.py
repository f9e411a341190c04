"""What becomes of a change once it is sent: its states, the evidence of a merge, and what the merge brought."""
