"""The person's project as something that runs: its imports, its tests, and copies to break."""

# For a run of the tests. It stands here so that a command's options need not load the runners.
TIME_LIMIT_SECONDS = 300
