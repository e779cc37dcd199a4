"""One module per Claude Code event: a payload comes in and a reply goes out."""
