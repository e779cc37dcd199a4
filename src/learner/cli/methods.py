"""`learner methods`: check and compile the study methods, ours or your own."""

from dataclasses import asdict

import click

from learner import bundled
from learner.cli import output
from learner.methods.check import check_methods
from learner.methods.compiler import compile_methods
from learner.methods.folder import Faults, Method, find_methods, require_methods

folder_argument = click.argument("folder", metavar="[DIR]", required=False, type=click.Path())


@click.group("methods")
def command() -> None:
    """Check and compile the study methods.

    A method is a skill folder with a judgment.json. DIR is one method, a folder of skills, or a
    package with a skills/ folder; it defaults to the current folder.
    """


@command.command("check")
@folder_argument
@output.json_option
def check(folder: str | None, as_json: bool) -> int:
    """Report every fault of the methods in DIR, and change nothing."""
    if folder is None and not find_methods("."):
        output.warn("There is no method in this folder, so these are Learner's own.")
        folder = bundled.path("skills")
    methods = require_methods(folder or ".")
    faults = Faults()
    check_methods(folder or ".", methods, faults)
    if not as_json and not faults:
        names = ", ".join(method.name for method in methods)
        output.prose(f"No faults in {output.counted(len(methods), 'method')}: {names}.")
    return _report(methods, faults, as_json)


@command.command("compile")
@folder_argument
@output.json_option
def compile_(folder: str | None, as_json: bool) -> int:
    """Write each method's Context Directions from its judgment.json."""
    methods = require_methods(folder or ".")
    faults = Faults()
    changed = compile_methods(methods, faults)
    if not as_json:
        for path in changed:
            output.say(f"Wrote {path}")
        if not changed and not faults:
            output.say(f"{output.counted(len(methods), 'method')} already up to date.")
    return _report(methods, faults, as_json, changed=changed)


def _report(methods: list[Method], faults: Faults, as_json: bool, **more: object) -> int:
    if as_json:
        names = [method.name for method in methods]
        found = [asdict(fault) for fault in faults.found]
        output.print_json({"ok": not faults, "methods": names, "faults": found, **more})
    elif faults:
        for fault in faults.found:
            output.prose(f"{fault.file}: {fault.field}: {fault.message}")
        output.say(f"{output.counted(len(faults), 'fault')}.", colour="red")
    return 1 if faults else 0
