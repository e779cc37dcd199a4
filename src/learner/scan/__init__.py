"""Filling the map from what agents wrote before Learner was there."""
