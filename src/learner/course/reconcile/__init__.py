"""`course reconcile`: every check that a finished course must pass."""
