"""Turn shared changes into edits of the template: trace, rewrite, guard, verify, propose."""
