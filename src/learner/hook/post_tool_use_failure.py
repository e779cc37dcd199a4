"""PostToolUseFailure: a command has failed, perhaps after it edited a file."""

from learner.hook.post_tool_use import note_shell_edits

STEPS = (note_shell_edits,)
