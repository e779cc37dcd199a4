"""The language profile for Python: everything in a course that is specific to it."""
