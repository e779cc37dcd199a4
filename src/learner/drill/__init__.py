"""Debugging drills: one planted bug, in a copy of the project."""
