"""The coding agents that Learner works inside."""
