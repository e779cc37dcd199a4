"""The developer writes and the AI reviews."""
