"""Coverage-guided fuzzing of the parsers that we wrote. `scripts/fuzz` runs it."""
