"""Stay able to explain, debug and write the code that an AI writes for you."""

__version__ = "1.1.0"
