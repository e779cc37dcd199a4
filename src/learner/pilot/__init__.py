"""How well the developer steers the AI, scored from their own words."""
