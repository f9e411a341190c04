"""Search over what a project has written down."""
