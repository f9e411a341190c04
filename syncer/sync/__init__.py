"""Pull, status, tag and adopt: compute one plan, then show it or apply it."""
