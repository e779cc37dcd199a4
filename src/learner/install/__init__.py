"""Wiring Learner into its hosts, checking that wiring, and taking it out again."""
