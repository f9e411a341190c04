"""Three-way merges of text: merged, blended, or in conflict."""
