"""The structure of a repository, read from its syntax and its history without a model."""
