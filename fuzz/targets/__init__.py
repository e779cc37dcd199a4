"""Each target has `SEEDS` to start from, `WORDS` to splice in, and a `check(data)` that asserts.

A target writes only below `$CLAUDE_CONFIG_DIR`, which its caller makes a throwaway.
"""
