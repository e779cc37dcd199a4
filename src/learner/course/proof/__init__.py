"""Proving exercises by running them, and the reports that say what was seen."""
