"""Functions, statements and comments, in each supported language."""
