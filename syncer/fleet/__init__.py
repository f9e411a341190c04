"""Status, pull and harvest over many projects: folders on this machine, or clone addresses."""
