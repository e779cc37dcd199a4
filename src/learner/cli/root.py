"""The `learner` command: its table of subcommands, and the one boundary for errors."""

from __future__ import annotations

import click
from click.exceptions import NoArgsIsHelpError

from learner import __version__, paths
from learner.cli import output
from learner.cli.lazy import LazyGroup
from learner.errors import LearnerError, explain, log_failure

# Each name is a module of this package with a `command` in it. The summaries stand here so
# that `--help` imports none of them.
SECTIONS = {
    "Every day": {
        "status": "Show your level, weak spots and what is due.",
        "review": "Review what is due, in the terminal.",
        "ready": "List what of this branch you have not explained yet.",
        "fill": "Cut, check and restore fill-in exercises.",
        "drill": "Hunt a planted bug in a copy of the project.",
        "report": "Draw which of the AI's code you have shown you understand.",
        "scan": "Find the code that agents wrote here before today.",
        "course": "Build, prove and follow a course on this repository.",
        "coach": "Write the code yourself, and let the AI review it.",
        "pilot": "See how well you steer the AI.",
        "check": "List the files with a leftover exercise hole.",
    },
    "Settings": {
        "config": "Show or change the settings.",
        "on": "Turn automatic questions on in this repository.",
        "off": "Turn automatic questions off in this repository.",
        "snooze": "Pause automatic questions for a while.",
    },
    "Your record": {
        "export": "Write the record as Markdown, CSV, JSON or an Anki deck.",
        "sync": "Carry the record between machines.",
        "events": "Import older history into the event log.",
    },
    "Set-up": {
        "install": "Wire Learner into a coding agent.",
        "uninstall": "Take Learner out of every agent.",
        "doctor": "Check the installation, or say why a file is not asked about.",
        "update": "Say how to upgrade this copy.",
        "completion": "Print the completion script for a shell.",
    },
    "For skills and their authors": {
        "quiz": "Brief, log and grade a question.",
        "methods": "Check and compile the study methods.",
        "hook": "Answer a coding agent's event.",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}


@click.group(
    cls=LazyGroup,
    lazy={name: (name, "command") for name in COMMANDS},
    sections=SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="learner %(version)s")
def learner() -> None:
    """Stay able to explain, debug and write the code that an AI writes for you."""


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit code: 0, 1 for a refusal, 2 for wrong usage."""
    output.outlive_readers()
    try:
        code = learner.main(arguments or ["--help"], prog_name="learner", standalone_mode=False)
        return code if isinstance(code, int) else 0
    except click.ClickException as error:
        _show(error)
        return error.exit_code
    except click.Abort:
        return 130
    except LearnerError as error:
        message = str(error)
    except OSError as error:
        message = str(explain(error, "use", str(error.filename or "a file")))
    except Exception as error:
        log_failure(f"learner {' '.join(arguments[:1])}")
        message = f"Learner hit a bug: {error!r}\nThe details are in {paths.failure_log()}."
    if "--json" in arguments:
        output.print_json({"ok": False, "error": message})
    output.warn(message, label="error")
    return 1


def _show(error: click.ClickException) -> None:
    if isinstance(error, click.UsageError) and not isinstance(error, NoArgsIsHelpError):
        rows = output.rows_of(error.format_message(), margin=len("Error: "), err=True)
        error = click.UsageError("\n".join(rows), error.ctx)
    error.show()
