"""A project on disk: answers, ledger, files, and the all-or-nothing write."""
