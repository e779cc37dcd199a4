"""The rows that the model carries to Notion's connector, and the database that it last used."""

from __future__ import annotations

import re
from typing import Any

import orjson

from learner import clock, files, paths, versioned
from learner.errors import LearnerError
from learner.report.contents import LEVELS, Contents, Subject

NAME = "export.json"
VERSION = 1
DATABASE = "Learner — Subjects"
PROPERTIES = {
    "Subject": "title",
    "Domain": "select",
    "Learning level": "select",
    "Passes": "number",
    "To revisit": "number",
    "Last reviewed": "date",
    "Repos": "rich_text",
}

_TARGET_FIELDS = ("databaseId", "parentPageUrl", "lastExport")
_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_URL = re.compile(r"https://[!-~]{1,2000}")


def as_plan(contents: Contents) -> bytes:
    stored = _stored()["notion"]
    plan = {
        "database": DATABASE,
        "target": {field: stored.get(field) for field in _TARGET_FIELDS},
        "properties": PROPERTIES,
        "levels": LEVELS,
        "match_on": ["Domain", "Subject"],
        "rows": [_row(subject) for subject in contents.subjects],
    }
    return orjson.dumps(plan, option=orjson.OPT_APPEND_NEWLINE)


def remember(database_id: str, parent_url: str | None) -> dict[str, Any]:
    """Note where the rows went, and when. The file's other fields stay."""
    if not _ID.fullmatch(database_id):
        raise LearnerError(
            f"{database_id[:80]!r} is not the id of a Notion database.\n"
            "Give its 32 hexadecimal digits, with or without dashes."
        )
    if parent_url is not None and not _URL.fullmatch(parent_url):
        raise LearnerError(f"{parent_url[:80]!r} is not a page's address.\nGive its https:// link.")
    stored = _stored()
    target: dict[str, Any] = stored["notion"]
    target["databaseId"] = database_id
    target["parentPageUrl"] = parent_url or target.get("parentPageUrl")
    target["lastExport"] = clock.stamp(clock.now())
    data = orjson.dumps(stored, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    files.write(paths.data_file(NAME), data, private=True)
    return target


def _stored() -> dict[str, Any]:
    stored = versioned.read(paths.data_file(NAME), VERSION, limit=files.MEGABYTE) or {}
    return stored if isinstance(stored.get("notion"), dict) else stored | {"notion": {}}


def _row(subject: Subject) -> dict[str, object]:
    values = (
        *(subject.name, subject.domain or None, subject.level, subject.passes),
        *(subject.to_revisit, subject.last_reviewed, ", ".join(subject.repos)),
    )
    return dict(zip(PROPERTIES, values, strict=True)) | {"Open concepts": subject.open_concepts}
