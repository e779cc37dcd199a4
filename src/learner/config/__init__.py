"""The settings: their keys, their layers and the disabled paths."""
