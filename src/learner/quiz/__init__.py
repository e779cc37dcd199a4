"""Questions about the code that Claude wrote: when to ask, what about, and review."""
