"""Following an upgrade through, at the start of a session. Light, for hooks."""

from __future__ import annotations

from learner import __version__, files, hosts
from learner.errors import LearnerError
from learner.hosts.wiring import receipt as receipts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.session.reply import Reply


def at_session_start(reply: Reply) -> None:
    try:
        receipt = receipts.load()
        if receipt and receipt.version != __version__:
            _refresh(reply)
    except LearnerError as error:
        reply.notify(f"🎓 Learner could not refresh its skills. {error}")


def _refresh(reply: Reply) -> None:
    from learner.hosts.wiring.plan import Plan

    with files.Lock(receipts.lock_path(), wait=5):
        receipt, plan = receipts.load() or receipts.Receipt(), Plan()
        # An agent's settings are the person's to change, never a hook's.
        outdated = [name for name in hosts.REGISTRY if hosts.setup(name).refresh(plan, receipt)]
        changes = list(plan.carry_out())
        receipt.version = __version__
        receipts.store(receipt.as_bytes())
    for name in outdated:
        reply.notify(f"🎓 {hosts.rewiring_advice(name)}")
    for note in plan.notes if changes else ():
        reply.notify(f"🎓 Learner: {note}")
