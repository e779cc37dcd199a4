"""Choosing the remote: the gist or the folder that the record travels through."""

from __future__ import annotations

import os
from urllib.parse import urlsplit

from learner import paths, textfile
from learner.record import transaction
from learner.sync import base, gist, state
from learner.sync.folder import Folder
from learner.sync.gist import Gist
from learner.sync.refusal import Refusal
from learner.sync.state import State

Remote = Gist | Folder
# Stands for the account's own gist, which the next pull finds or the next push makes.
OWN_GIST = "gist"


def saved(stored: State) -> Remote:
    return Folder(stored.folder) if stored.folder else Gist(stored.gist_id)


def named(target: str) -> Remote:
    """A folder that exists, a gist's id or URL, or `gist`."""
    if target == OWN_GIST:
        return Gist("")
    if target and os.path.isdir(folder := os.path.abspath(os.path.expanduser(target))):
        return _folder(folder)
    # GitHub's ids are hexadecimal, which tells one from a mistyped folder.
    gist_id = target if target and set(target) <= set("0123456789abcdef") else _id_in(target)
    if not gist.ID.fullmatch(gist_id):
        raise Refusal(
            "bad-target",
            f"{target[:200]!r} is neither a folder nor a gist's id or URL.\n"
            "To sync through a new folder, make it first.",
        )
    return Gist(gist_id)


def remember(stored: State, remote: Remote) -> bool:
    """Returns whether it is another remote than the saved one."""
    if isinstance(remote, Folder):
        return stored.point_at(folder=remote.place)
    return stored.point_at(gist_id=remote.id)


def use(remote: Remote) -> None:
    """Contacts nothing. With the base gone, the next pull only adds."""
    with state.lock(), transaction.transaction() as change:
        stored = State()
        base.clear()
        remember(stored, remote)
        stored.save(change)


def _folder(path: str) -> Folder:
    real = os.path.realpath(path)
    own = real == os.path.realpath(paths.claude_dir()) or paths.is_within(
        real, os.path.realpath(paths.data_dir())
    )
    if own or textfile.storable(path) != path:
        cause = "holds this machine's own record" if own else "has a name that is not UTF-8"
        raise Refusal("bad-target", f"{path} {cause}.\nChoose another folder.")
    return Folder(path)


def _id_in(url: str) -> str:
    try:
        parts = urlsplit(f"https://{url}" if url.startswith("gist.") else url)
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or parts.hostname == "github.com":
        return ""
    path = parts.path.rstrip("/").removesuffix("/revisions").removesuffix(".git")
    return path.rpartition("/")[2]
