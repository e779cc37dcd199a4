"""Which files are material, which lines Claude wrote, and which are understood."""
