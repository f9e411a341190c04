# Kept by wf-sync. Commit it. One record a line; comments stay.
format: 1
records:
- {change: "1d6795650c", tag: shared, path: ci.yml, why: "Jobs hung"}
- {change: "3a1d008b9e", tag: project, path: OLD.md, why: Ours}
- {change: "3fc99163a5", tag: project, path: settings.json, why: Ours}
- {change: "4daf6502db", tag: shared, path: GUIDE.md, why: "Some were left out"}
- {change: "4f3867b4ff", tag: shared, path: GUIDE.md, why: "Bugs came back"}
- {change: "679ef0bdd8", tag: project, path: ci.yml, why: Ours}
- {change: "7179df03cb", tag: shared, path: settings.json, why: "Always needed"}
- {change: "8f2289204f", tag: project, path: .cursorrules, why: Ours}
- {change: "912e5ebac5", tag: shared, path: GUIDE.md, why: "Plans grew"}
- {change: ae2116cb24, tag: project, path: build.sh, why: Ours}
- {change: bfa0f563a3, tag: shared, path: GUIDE.md, why: "Forged once", ending: bare}
- {change: cb9a44bcc8, tag: project, path: GUIDE.md, why: Ours}
- {change: ccc85c9bbc, tag: project, path: GUIDE.md, why: Ours}
- {change: e01f4150e2, tag: project, path: GUIDE.md, why: Ours}
- {change: f63f04b0ed, tag: shared, path: TIDES.md, why: "Everybody sails"}
- {sent: "1d6795650c", branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
- {sent: "4f3867b4ff", branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
- {sent: "7179df03cb", branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
- {sent: "912e5ebac5", branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
- {sent: bfa0f563a3, branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
- {sent: f63f04b0ed, branch: wf-sync/b4fa1dd675, state: open, commit: "5c48abcf332a824a50acf0a9d4eb4d001d38e480"}
