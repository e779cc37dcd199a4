"""Which files are material, which lines the AI wrote, and which are understood."""
