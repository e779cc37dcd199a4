"""Keeping a forgotten hole from ending a turn or entering a commit."""
