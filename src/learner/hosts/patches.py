"""Patches as edits: those of `apply_patch`, which OpenAI's models write, and unified diffs."""

from __future__ import annotations

import os

from learner.session.events import Edit

_MOVE = "*** Move to: "
_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def paths_in(patch: str, cwd: str) -> list[str]:
    """Every file that a patch adds, changes, deletes, moves or moves onto."""
    rows = map(str.strip, patch.split("\n"))
    return [_path(row, cwd) for row in rows if row.startswith((*_HEADERS, _MOVE))]


def edits_in(patch: str, cwd: str) -> list[Edit]:
    """What a patch wrote, a moved file under its new name. A deleted file holds nobody's lines."""
    sections: list[tuple[str, str, list[str]]] = []
    for row in patch.replace("\r\n", "\n").split("\n"):
        if row.lstrip().startswith(_HEADERS):
            sections.append((row.split()[1], _path(row, cwd), []))
        elif sections and row.startswith(_MOVE):
            sections[-1] = ("Update", _path(row, cwd), sections[-1][2])
        elif sections and not row.startswith("***"):
            sections[-1][2].append(row)
    edits = [
        Edit(path, *_sides(rows), whole=kind == "Add", blind=kind == "Add")
        for kind, path, rows in sections
        if kind != "Delete"
    ]
    return [edit for edit in edits if edit.before != edit.after]


def until_failure(patch: str, cwd: str, error: str) -> str:
    """The part that was applied by a tool which works file by file, and names where it stopped."""
    rows = patch.split("\n")
    for number, row in enumerate(rows if "Failed to " in error else ()):
        if row.lstrip().startswith(_HEADERS) and os.path.normpath(_path(row, cwd)) in error:
            return "\n".join(rows[:number])
    return ""


def of_diff(path: str, diff: str) -> Edit:
    """The edit in one file's unified diff."""
    hunks = diff[diff.find("@@ -") :] if "@@ -" in diff else ""
    return Edit(path, *_sides(hunks.split("\n")), whole=False)


def _path(header: str, cwd: str) -> str:
    return os.path.join(cwd, header.partition(": ")[2].strip())


def _sides(rows: list[str]) -> tuple[str, str]:
    before, after = (
        "".join(row[1:] + "\n" for row in rows if row.startswith((" ", sign))) for sign in "-+"
    )
    return before, after
