"""Speed, shown as ratios between whole processes timed in one run. See scripts/bench."""
