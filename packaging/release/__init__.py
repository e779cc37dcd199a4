"""The steps that turn executables into a release. scripts/package runs them."""
