"""wf-sync: keep workflow rules in step between a Copier template and its projects."""
