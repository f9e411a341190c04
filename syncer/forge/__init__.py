"""GitHub, GitLab and Gitea behind one small interface. Start at `connect`."""
