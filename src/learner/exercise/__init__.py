"""Fill exercises, the guardrail that watches their holes, and debugging drills."""
