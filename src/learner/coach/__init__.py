"""The developer writes and Claude reviews."""
