"""What must not travel between a project and its template: secrets, hidden text, one machine's paths."""
