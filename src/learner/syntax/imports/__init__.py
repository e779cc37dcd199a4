"""For the import graph: each module has a `read` for one file, and a `Resolver` for them all."""
