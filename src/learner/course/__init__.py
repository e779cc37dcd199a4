"""A repository turned into a curriculum whose exercises are proven by running them."""
