"""A session with a coding agent, whichever it is: events, replies and scratch state."""
