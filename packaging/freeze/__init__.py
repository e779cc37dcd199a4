"""The steps that turn the checkout into one executable. scripts/build runs them."""
