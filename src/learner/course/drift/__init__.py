"""Whether the code that a course cites is still what it was when cited."""
