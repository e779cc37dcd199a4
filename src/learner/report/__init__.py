"""The record as a page, and as files for other programs."""
