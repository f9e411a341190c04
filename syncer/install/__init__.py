"""The template's rules and skills at the user's own level."""
