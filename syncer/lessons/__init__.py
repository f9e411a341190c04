"""What the agents have noted in their own memories, and no rule holds yet."""
