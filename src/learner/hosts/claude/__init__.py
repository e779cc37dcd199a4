"""Claude Code: its payloads, variables, replies, transcripts and settings."""
