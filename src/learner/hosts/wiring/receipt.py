"""`install.json`: what the installer added, so that exactly that can be taken away again."""

from __future__ import annotations

import orjson

from learner import files, paths, textfile, versioned

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from learner.hosts.wiring.settings import Settings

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
        # Only release 1.0 added to these.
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
        # A part for the folder of each other agent, which uses `executable` and what describes a
        # settings file. It also has the host's name, and the digest of the file that is all ours.
        self.agents: dict[str, Receipt] = {}
        self.host = ""
        self.file_digest = ""

    def copy(self) -> Receipt:
        return _from(orjson.loads(self.as_bytes())) or Receipt()

    def note_original(self, settings: Settings) -> None:
        self.found_empty = settings.found_empty
        if settings.was_blank:
            self.settings_were = "missing" if settings.original is None else "blank"
            self.blank_text = textfile.decode(settings.original or b"")

    def as_bytes(self) -> bytes:
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        return orjson.dumps({"v": FORMAT, **vars(self)}, _filled, options)


def path() -> str:
    return paths.data_file("install.json")


def lock_path() -> str:
    return paths.data_file("install.lock")


def load() -> Receipt | None:
    """The receipt; None if it is missing or damaged. A newer format is refused."""
    stored = versioned.read(path(), FORMAT, limit=files.MEGABYTE, disposable=True)
    return _from(stored) if stored else None


def store(content: bytes) -> None:
    if files.read(path()) != content:
        files.write(path(), content, private=True)


def _from(stored: dict[str, Any]) -> Receipt | None:
    receipt = Receipt()
    for name, default in vars(receipt).items():
        if name == "agents":
            continue
        value = stored.get(name, default)
        parts = value.values() if isinstance(value, dict) else value
        if type(value) is not type(default) or not all(isinstance(p, str) for p in parts):
            return None
        setattr(receipt, name, value)
    agents = stored.get("agents")
    for folder, stored_part in agents.items() if isinstance(agents, dict) else ():
        if isinstance(stored_part, dict) and (part := _from(stored_part)):
            receipt.agents[folder] = part
    spaces = "".join([receipt.blank_text, *receipt.found_empty.values()])
    return None if spaces.strip(" \t\r\n") else receipt


def _filled(part: Receipt) -> dict[str, object]:
    return {name: value for name, value in vars(part).items() if value}
