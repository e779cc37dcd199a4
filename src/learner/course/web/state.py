"""The progress inside a written page, which can be brought up to date without rendering it."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import time
import zlib
from collections import Counter
from collections.abc import Collection
from typing import Any

import orjson

from learner import files, textfile
from learner.course import personal
from learner.course.curriculum import Curriculum, Step
from learner.course.folder import CURRICULUM, PAGE, Course
from learner.page.shell import data_block

BLOCK = "ui-course"
_PAGE_LIMIT = 64 * files.MEGABYTE
_BLOCK = re.compile(f'<script type="application/json" id="{BLOCK}">([^<]*+)</script>')
_BOX = re.compile(r'(<input id="ui-box-\d+" data-step="([^"]*+)")(?: checked="")?')


def ticks_file(course: Course) -> str:
    return personal.NAME if course.is_shared else CURRICULUM


def tickable(curriculum: Curriculum) -> list[Step]:
    """The tasks that have a name of their own. A repeated marker names no one step."""
    counts = Counter(step.id for step in curriculum.steps)
    return [step for step in curriculum.tasks if counts[step.id] == 1]


def edition(curriculum: Curriculum) -> str:
    """What changes when the curriculum does in anything but its ticks."""
    blanks = [(step.box, step.box + 1, " ") for step in curriculum.tasks if step.box is not None]
    return hashlib.sha256(curriculum.edited(blanks)).hexdigest()[:16]


def written(course: Course) -> str:
    return (course.read(PAGE, limit=_PAGE_LIMIT) or b"").decode(errors="replace")


def facts_in(html: str) -> dict[str, Any]:
    """What a page holds for its script; nothing if it is older than `changed`, or damaged."""
    try:
        facts = orjson.loads(block[1]) if (block := _BLOCK.search(html)) else {}
    except orjson.JSONDecodeError:
        return {}
    match facts:
        case {"id": str(), "changed": dict(), "steps": list(), "edition": str()}:
            return dict(facts)
    return {}


def state(
    course: Course, curriculum: Curriculum, before: dict[str, Any], changed: Collection[str] = ()
) -> dict[str, Any]:
    """The facts that follow the ticks, given those of the page that is being replaced.

    `changed` holds the time at which each step was last changed outside the browser. It overrules
    what a browser stored before then, even if the step has since been changed back.
    """
    steps = _steps(curriculum)
    were = {str(step[0]): step[1] for step in before.get("steps", ()) if _is_step(step)}
    flipped = [name for name, done, _ in steps if were.get(name, done) != done]
    now = dict.fromkeys([*flipped, *changed], time.time_ns() // 1_000_000)
    return {
        # Kept from page to page, so that a browser still knows the course when its folder moves.
        "id": before.get("id") or hashlib.sha256(os.fsencode(course.folder)).hexdigest()[:16],
        "changed": before.get("changed", {}) | now,
        "steps": steps,
        "markdown": packed(curriculum.data),
    }


def with_facts(html: str, facts: dict[str, Any]) -> str:
    done = {name for name, is_done, _ in facts["steps"] if is_done}
    html = _BOX.sub(lambda box: box[1] + ' checked=""' * (box[2] in done), html)
    return _BLOCK.sub(lambda _: data_block(BLOCK, facts), html, count=1)


def packed(data: bytes) -> str:
    """Data in the form that `unpack` in web/course/dom.js reads."""
    return base64.b64encode(zlib.compress(data)).decode()


def _is_step(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3


def _steps(curriculum: Curriculum) -> list[tuple[str, bool, int]]:
    """Each step's name, its tick, and the offset of the one byte that holds the tick."""
    mark, codec = textfile.encoding_of(curriculum.data)
    within = "x".encode(codec).index(b"x")
    steps, position, offset = [], 0, len(mark)
    for step in tickable(curriculum):
        assert step.box is not None
        offset += len(textfile.encode(curriculum.text[position : step.box], like=mark)) - len(mark)
        position = step.box
        steps.append((step.id, step.done, offset + within))
    return steps
