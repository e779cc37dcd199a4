"""One module per language, each with `read` for one file and `Resolver` for its imports."""
