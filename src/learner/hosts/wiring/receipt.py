"""`install.json`: what the installer added, so that exactly that can be taken away again."""

from __future__ import annotations

import orjson

from learner import files, paths, versioned

FORMAT = 1


class Receipt:
    """Each attribute is a key of the file."""

    def __init__(self) -> None:
        # The version whose skills are installed. It is written last, so that a hook finishes
        # an install that was interrupted.
        self.version = ""
        # What the hooks run. Empty when Claude Code was never wired, as after only `--pi`.
        self.executable = ""
        # Where scripts/install built that executable.
        self.checkout = ""
        self.pi_dirs: list[str] = []
        # Only the rules that the user did not have already.
        self.allow: list[str] = []
        self.ask: list[str] = []
        # What settings.json was before: "missing", "blank" with `blank_text`, or "" for JSON.
        self.settings_were = ""
        self.blank_text = ""
        self.found_empty: dict[str, str] = {}
        # Of the settings.json.bak that the installer made, if it made one.
        self.backup_digest = ""
        self.made_folders: list[str] = []

    def as_bytes(self) -> bytes:
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps({"v": FORMAT, **vars(self)}, option=options)


def path() -> str:
    return paths.data_file("install.json")


def lock_path() -> str:
    return paths.data_file("install.lock")


def load() -> Receipt | None:
    """The receipt; None if it is missing or damaged. A newer format is refused."""
    stored = versioned.read(path(), FORMAT, limit=files.MEGABYTE, disposable=True)
    if not stored:
        return None
    receipt = Receipt()
    for name, default in vars(receipt).items():
        value = stored.get(name, default)
        parts = value.values() if isinstance(value, dict) else value
        if type(value) is not type(default) or not all(isinstance(p, str) for p in parts):
            return None
        setattr(receipt, name, value)
    spaces = "".join([receipt.blank_text, *receipt.found_empty.values()])
    return None if spaces.strip(" \t\r\n") else receipt


def store(content: bytes) -> None:
    if files.read(path()) != content:
        files.write(path(), content, private=True)
