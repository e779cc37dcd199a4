"""Folders that Learner fills inside a client's configuration, such as a skill's.

Each holds a listing of the files that Learner put there, with their digests. A folder without
one is somebody else's; a file that it does not list, or lists with other bytes, is the user's.
"""

import os

import orjson

from learner import files, paths, versioned
from learner.errors import explain
from learner.hosts.wiring.plan import Plan, is_draft, remove_drafts, remove_if_empty
from learner.paths import shown

LISTING = ".learner-files.json"
FORMAT = 1

Contents = dict[str, bytes]
# Two digests for a file that is being replaced, since a kill may leave either.
_Listed = dict[str, list[str]]


def digest(content: bytes) -> str:
    import hashlib  # It loads OpenSSL, and `status` only asks what is wired.

    return hashlib.sha256(content).hexdigest()


def contents_of(folder: str) -> Contents:
    return {
        os.path.relpath(f"{parent}/{name}", folder): files.read(f"{parent}/{name}") or b""
        for parent, _, names in sorted(os.walk(folder))
        for name in sorted(names)
    }


def is_ours(folder: str) -> bool:
    """A copy or a link that the user made under another name has the listing too, but is theirs."""
    return _listing(folder).get("name") == os.path.basename(folder)


def is_free(folder: str) -> bool:
    """Whether nothing of anybody's stands there."""
    if not os.path.isdir(folder):
        return not os.path.lexists(folder)
    return all(map(is_draft, files.names_in(folder)))


def fill(plan: Plan, folder: str, contents: Contents) -> bool:
    """Plan to make a folder hold `contents`, and return whether that changes anything."""
    listed = _listed(folder)
    final = {name: [digest(content)] for name, content in contents.items()}
    outdated = [name for name in contents if files.read(f"{folder}/{name}") != contents[name]]
    if listed == final and not outdated:
        return False
    both = {name: sorted({*listed.get(name, []), *final.get(name, [])}) for name in listed | final}
    # A folder with no listing is empty by now, or will be once earlier steps are done.
    edited = _edited(plan, folder, both) if is_ours(folder) else []

    def write() -> None:
        for name in edited:
            set_aside(f"{folder}/{name}")
        _write_listing(folder, both)
        for name in contents:
            if files.read(f"{folder}/{name}") != contents[name]:
                files.write(f"{folder}/{name}", contents[name], durable=False)
        _remove_files(folder, [name for name in listed if name not in contents], list(both))
        if both != final:
            _write_listing(folder, final)

    plan.add(write)
    return True


def empty(plan: Plan, folder: str) -> None:
    """Plan to take Learner's files out of a folder, and the folder too if that is all of it."""
    listed = _listed(folder)
    edited = _edited(plan, folder, listed)

    def remove() -> None:
        for name in edited:
            set_aside(f"{folder}/{name}")
        _remove_files(folder, list(listed), list(listed))
        files.remove(f"{folder}/{LISTING}")
        remove_if_empty(folder)

    plan.add(remove)


def set_aside_dir() -> str:
    return paths.data_file("set-aside")


def set_aside(path: str) -> None:
    """Move something that may hold the user's work into the data folder, in place of deleting."""
    import shutil

    target = f"{set_aside_dir()}/{shown(path).lstrip('~/.')}"
    while os.path.lexists(target):
        target += "~"
    try:
        files.make_dirs(os.path.dirname(target), private=True)
        shutil.move(path, target)
    except OSError as error:
        raise explain(error, "move", path) from error


def _edited(plan: Plan, folder: str, listed: _Listed) -> list[str]:
    edited = []
    for name, digests in listed.items():
        content = files.read(f"{folder}/{name}")
        if content is not None and digest(content) not in digests:
            edited.append(name)
            plan.notes.append(
                f"You edited {shown(folder)}/{name}. Your copy goes to {shown(set_aside_dir())}."
            )
    return edited


def _listing(folder: str) -> dict[str, object]:
    return versioned.read(f"{folder}/{LISTING}", FORMAT, disposable=True) or {}


def _listed(folder: str) -> _Listed:
    listed = _listing(folder).get("files")
    return {
        name: [str(entry) for entry in digests]
        for name, digests in (listed.items() if isinstance(listed, dict) else ())
        if isinstance(digests, list) and "\0" not in name
        if not {"", ".", ".."} & set(name.split("/"))
    }


def _write_listing(folder: str, listed: _Listed) -> None:
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SORT_KEYS
    listing = {"v": FORMAT, "name": os.path.basename(folder), "files": listed}
    files.write(f"{folder}/{LISTING}", orjson.dumps(listing, option=options))


def _remove_files(folder: str, names: list[str], all_names: list[str]) -> None:
    for name in names:
        files.remove(f"{folder}/{name}")
    parents = {name[:at] for name in all_names for at, letter in enumerate(name) if letter == "/"}
    for parent in sorted(parents, reverse=True):
        remove_drafts(f"{folder}/{parent}")
        remove_if_empty(f"{folder}/{parent}")
    remove_drafts(folder)
