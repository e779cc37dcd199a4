"""The person's project as something that runs: its imports, its tests, and copies to break."""
