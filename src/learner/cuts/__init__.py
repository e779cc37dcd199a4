"""The files that were cut, and the way back. Fills write this, and the guardrail reads it."""
