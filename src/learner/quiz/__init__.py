"""Questions about the code that the AI wrote: when to ask, what about, and review."""
