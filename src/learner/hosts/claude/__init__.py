"""Claude Code's side: payloads, replies, sessions, settings and transcripts."""
