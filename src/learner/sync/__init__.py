"""The record, carried between machines through a gist or a folder."""
