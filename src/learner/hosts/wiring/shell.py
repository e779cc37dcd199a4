"""The hook commands of an agent that names its session only in the payload.

Starting Learner takes ten times as long as starting a shell, so the shell answers whatever it can.
These run under sh, bash and zsh. hooks/hooks.json does the same for Claude Code.
"""

import shlex

# A command without one of these neither writes a file nor meets a gate.
SIGNS = (
    r"*\>[!\&]*|*\>\&[!12]*|*learner*|*commit*|*jj\ *|*push*|*pr*create*|*sed[\ \"\\]*|*perl*|"
    r"*ruby*|*awk*|*tee*|*patch*|*apply*|*sponge*|*write*|*appendFile*|*file[i=]*|"
    r"*[\ \"nt]e[dx][\ \"\\]*|*sd[\ \"\\]*"
)
_FOLDERS = 'c="${CLAUDE_CONFIG_DIR:-$HOME/.claude}"; s="$c/learner/sessions"'
_GLOBBING = f'{_FOLDERS}; [ -z "$ZSH_VERSION" ] || setopt nonomatch'


def commands(
    host: str, executable: str, *, edits_fail_halfway: bool = False
) -> dict[tuple[str, str], str]:
    """By event and by kind of tool: `edit`, `shell`, or empty."""
    program = shlex.quote(executable)

    def hook(event: str) -> str:
        return f"{program} hook {event} --host {host}"

    def waited(event: str) -> str:
        return f'printf %s "$p" | {hook(event)}'

    def has_any(pattern: str) -> str:
        return f'{{ set -- "$s"/*/{pattern}; [ -e "$1" ]; }}'

    def later(event: str) -> str:
        """See hook/backlog.py. The agent waits only if the session is unknown."""
        return (
            rf'i=${{p#*\"session_id\":}}; i=${{i#\"}}; i=${{i%%\"*}}; f="$s/$i/edit-$$.{event}"; '
            '[ -e "$s/$i/client.json" ] && printf %s "$p" 2>/dev/null >"$f" && '
            f'{{ LEARNER_IN_BACKGROUND=1 {hook(event)} <"$f" & exit 0; }} >/dev/null 2>&1; '
            + waited(event)
        )

    no_coach = (
        '[ "$s" -nt "$c/learner.json" ] && [ ! -e "$s/.coach-in-use" ] && '
        "[ ! -e .claude/learner.local.json ]"
    )
    bodies = {
        # The session's process is the parent of this one.
        ("SessionStart", ""): f"exec {hook('SessionStart')}",
        ("UserPromptSubmit", ""): (
            f"{_GLOBBING}; p=$(cat); {{ export LEARNER_IN_BACKGROUND=1; "
            f"{waited('UserPromptSubmit')}; }} >/dev/null 2>&1 & "
            f"{has_any('prompts.json')} && {waited('UserPromptSubmit')}"
        ),
        ("PreToolUse", "edit"): f"{_FOLDERS}; {no_coach} || {hook('PreToolUse')}",
        ("PreToolUse", "shell"): (
            rf"p=$(cat); case ${{p#*\"tool_input\"}} in {SIGNS}) "
            f"{waited('PreToolUse')} ;; *) {_FOLDERS}; {later('PreToolUse')} ;; esac"
        ),
        ("PostToolUse", "edit"): f"{_FOLDERS}; p=$(cat); {later('PostToolUse')}",
        ("PostToolUse", "shell"): (
            f"{_GLOBBING}; if {has_any('bash-*')}; then {hook('PostToolUse')}; "
            f"elif {has_any('edit-*.PreToolUse')} || {has_any('run-*')}; "
            f"then p=$(cat); {later('PostToolUse')}; fi"
        ),
        ("Stop", ""): hook("Stop"),
        ("SessionEnd", ""): hook("SessionEnd"),
    }
    if edits_fail_halfway:
        bodies["PostToolUseFailure", "edit"] = hook("PostToolUseFailure")
    # Copilot takes a hook that fails, even by a signal, for a refusal of the tool.
    return {key: f"[ -x {program} ] || exit 0; {body}; exit 0" for key, body in bodies.items()}


def groups(
    host: str, executable: str, matchers: dict[str, str]
) -> dict[str, list[dict[str, object]]]:
    """The same in the shape of Claude Code's settings, with a matcher for each kind of tool."""
    wanted: dict[str, list[dict[str, object]]] = {}
    for (event, kind), command in commands(host, executable).items():
        hook = {"type": "command", "command": command, "timeout": seconds_for(event)}
        matcher = {"matcher": matchers[kind]} if kind else {}
        wanted.setdefault(event, []).append({**matcher, "hooks": [hook]})
    return wanted


def seconds_for(event: str) -> int:
    # Codex grants the end of a session no more.
    return {"Stop": 30, "SessionEnd": 3}.get(event, 10)
