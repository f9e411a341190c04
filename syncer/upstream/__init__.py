"""A template: its mirror, its versions and its renders."""
