"""The completion scripts, loaded by the real shells."""

import subprocess

from tests.support.terminal import Terminal


def shell_says(sandbox, *command):
    done = subprocess.run(command, env=sandbox.env, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    return [line.split("\t")[0] for line in done.stdout.splitlines()]


def test_bash_completes_commands(sandbox):
    script = (
        'eval "$(learner completion bash)"; COMP_WORDS=(learner unin); COMP_CWORD=1; '
        '_learner_completion learner; printf "%s\\n" "${COMPREPLY[@]}"'
    )
    assert shell_says(sandbox, "bash", "-c", script) == ["uninstall"]


def test_fish_completes_flags(sandbox):
    script = "learner completion fish | source; complete -C 'learner uninstall --p'"
    assert sorted(shell_says(sandbox, "fish", "--no-config", "-c", script)) == [
        "--project",
        "--purge",
    ]


def test_zsh_completes_at_the_prompt(sandbox):
    with Terminal(["zsh", "-f"], sandbox.home, sandbox.env) as terminal:
        terminal.enter(
            'autoload compinit; compinit -u; eval "$(learner completion zsh)"; echo $[6*7]'
        )
        terminal.wait_for("42\n")
        terminal.press("learner unin")
        terminal.press("Tab")
        assert "learner uninstall" in terminal.wait_for("learner uninstall")
