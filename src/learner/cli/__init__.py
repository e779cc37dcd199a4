"""One thin click module per command group, loaded on demand."""
