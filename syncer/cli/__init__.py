"""Parse, call, print: the only code that prints or prompts."""
