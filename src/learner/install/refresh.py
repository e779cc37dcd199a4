"""The SessionStart step that follows an upgrade through, and warns of a double install."""

from __future__ import annotations

import os

from learner import __version__, files, textfile
from learner.errors import LearnerError
from learner.install import receipt as receipts
from learner.install import recognition

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.session.events import Event
    from learner.session.reply import Reply


def at_session_start(event: Event, reply: Reply) -> None:
    if event.config.disabled:
        return
    try:
        receipt = receipts.load()
        if receipt and receipt.version != __version__:
            _refresh(reply)
    except LearnerError as error:
        reply.notify(f"🎓 Learner could not refresh its skills. {error}")
    _warn_if_double(reply)


def _refresh(reply: Reply) -> None:
    from learner.install import installing, skills
    from learner.install.plan import Plan

    with files.Lock(receipts.lock_path(), wait=5):
        settings, receipt = installing.read_state()
        plan = Plan()
        if receipt.executable:
            names = installing.place_skills(plan, settings, [])
            # On a copy of the receipt: settings.json is the person's to change, never a hook's.
            installing.rewire(settings, installing.read_state()[1], names)
        for agent_dir in filter(os.path.isdir, receipt.pi_dirs):
            skills.give_pi(plan, agent_dir)
        changes = list(plan.carry_out())
        receipt.version = __version__
        receipts.store(receipt.as_bytes())
    if settings.changed:
        reply.notify(f"🎓 Learner {__version__} has new hooks or rules: run `learner install`.")
    for note in plan.notes if changes else ():
        reply.notify(f"🎓 Learner: {note}")


def _warn_if_double(reply: Reply) -> None:
    try:
        settings = textfile.read_object(recognition.settings_path()) or {}
    except LearnerError:
        return  # Claude Code reports a broken settings.json itself.
    as_plugin = "CLAUDE_PLUGIN_ROOT" in os.environ
    cause = recognition.double_install(settings, as_plugin=as_plugin)
    # Both copies run this step. The plugin's keeps quiet when the other can see the fault.
    told_by_other = (
        as_plugin and recognition.double_install(settings) and recognition.is_wired(settings)
    )
    if cause and not told_by_other:
        reply.notify(f"🎓 Learner is installed twice: {' '.join(cause.splitlines())}")
