"""Laying out an exercise: as the cells of a notebook, or as a block of the curriculum."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from learner.course import markdown, notebook
from learner.course.notebook import RAISES, Notebook
from learner.course.python import profile
from learner.course.spec import Spec

_HIDDEN_ROLES = ("solution", "solution-explanation")

JsonCell = dict[str, Any]


def new_notebook(spec: Spec, curriculum_link: str) -> dict[str, Any]:
    parts = _parts(spec, curriculum_link)
    ids = _ids(role for role, _, _ in parts)
    cells = [_cell(key, *part) for key, part in zip(ids, parts, strict=True)]
    stamp: dict[str, object] = {
        "version": notebook.VERSION,
        "scaffold": spec.scaffold_code,
        "written": {cell["id"]: notebook.digest(notebook.source_of(cell)) for cell in cells},
    }
    stamp |= {"unseen": spec.unseen_code} if spec.unseen_code else {}
    metadata = {**profile.NOTEBOOK_METADATA, "learner": stamp}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def merged(fresh: dict[str, Any], old: Notebook) -> tuple[dict[str, Any], list[str]]:
    """`fresh` with all that a person changed or added in `old`, and the names of those cells."""
    written = old.stamp.get("written")
    written = written if isinstance(written, dict) else {}
    places = {cell["id"]: [cell] for cell in fresh["cells"]}
    at_top: list[JsonCell] = []
    place, kept = at_top, []
    for cell, stored in zip(old.cells, _with_our_ids(old, written), strict=True):
        key = str(stored.get("id"))
        edited = written.get(key) != notebook.digest(cell.source)
        if key in places and places[key] is not place:
            place = places[key]
            unchanged = cell.source == notebook.source_of(place[0])
            newly_raises = RAISES in place[0]["metadata"].get("tags", ()) and not cell.may_raise
            if edited or (unchanged and not newly_raises):
                place[0] = stored
            if unchanged:
                continue
        elif edited:
            place.append(stored)
        if edited:
            kept.append(cell.name)
    cells = [cell for place in (at_top, *places.values()) for cell in place]
    metadata = old.content["metadata"] | {"learner": fresh["metadata"]["learner"]}
    return fresh | {"cells": cells, "metadata": metadata}, kept


def untouched(old: Notebook, scaffold: str | None) -> dict[str, Any]:
    """The notebook as it was before anyone worked in it. With no `scaffold`, that cell stays."""
    cells, ours = [], old.untouched_scaffold is not None
    first = next((cell for cell in old.cells if cell.role == "scaffold"), None)
    for cell, stored in zip(old.cells, old.content["cells"], strict=True):
        source = cell.source
        if cell is first and scaffold is not None:
            source = scaffold
        elif cell.role == "stretch" and ours:
            source = ""
        elif not cell.role or (cell.role == "scaffold" and ours):
            continue
        kind = RAISES if cell.may_raise and cell.is_code else str(stored.get("cell_type"))
        cells.append(_cell(stored.get("id") or f"cell-{cell.index}", cell.role, kind, source))
    metadata = {**profile.NOTEBOOK_METADATA, **({"learner": old.stamp} if old.stamp else {})}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def inline_block(spec: Spec, language: str) -> str:
    """A list item without its checkbox, which `course insert` adds."""
    language = spec.language or language
    title = f"**Exercise {spec.number:02d} — {markdown.escaped(spec.title)}**"
    answer = [markdown.fenced(spec.solution_code, language)] if spec.solution_code else []
    answer += [spec.solution_explanation] if spec.solution_explanation else []
    time = f", about {spec.estimated_minutes} minutes" if spec.estimated_minutes else ""
    parts = [
        f"{title} ({spec.exercise_type}{time})",
        f"**Goal:** {spec.goal}",
        spec.setup_code and markdown.fenced(spec.setup_code, language),
        *(
            markdown.fenced(s, language) if kind != "markdown" else s
            for kind, s in spec.guided_cells
        ),
        spec.task_description,
        markdown.fenced(spec.scaffold_code, language),
        spec.validation_code and markdown.fenced(spec.validation_code, language),
        *_hints(spec),
        spec.stretch_goal and f"**Stretch:** {spec.stretch_goal}",
        markdown.dropdown("Answer", "\n\n".join(answer)) if answer else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _ids(roles: Iterable[str]) -> Iterator[str]:
    seen = Counter[str]()
    for role in roles:
        seen[role] += 1
        yield f"{role}-{seen[role]}"


def _with_our_ids(old: Notebook, written: dict[str, Any]) -> list[JsonCell]:
    """Its cells. Some tools renumber or drop every id, as nbstripout does, but keep the tags."""
    stored: list[JsonCell] = old.content["cells"]
    if any(str(cell.get("id")) in written for cell in stored):
        return stored
    ids = _ids(cell.role if f"{cell.role}-1" in written else "added" for cell in old.cells)
    return [cell | {"id": key} for cell, key in zip(stored, ids, strict=True)]


def _parts(spec: Spec, curriculum_link: str) -> list[tuple[str, str, str]]:
    facts = [f"**Type:** {spec.exercise_type}", f"**Time:** about {spec.estimated_minutes} minutes"]
    if section := spec.curriculum_section:
        facts.append(f"**Reading:** [Section {section}]({curriculum_link}#s{section})")
    title = [f"# Exercise {spec.number:02d}: {spec.title}", f"**Goal:** {spec.goal}"]
    title += [" · ".join(facts), f"**Prerequisites:** {', '.join(spec.prerequisites) or 'none'}"]
    task = ["## Your turn", spec.task_description, *_hints(spec)]
    grading = (
        "## Check your work\n\nRun the next cell. When it passes, save the notebook and run "
        f"`learner course check {spec.number}` to tick this exercise."
    )
    parts = [
        ("title", "markdown", "\n\n".join(title)),
        ("setup-header", "markdown", "## Setup\n\nRun this cell before any other."),
        ("setup", "code", spec.setup_code),
        *(("guided-md" if k == "markdown" else "guided-code", k, s) for k, s in spec.guided_cells),
        ("your-turn", "markdown", "\n\n".join(filter(None, task))),
        ("scaffold", "code", spec.scaffold_code),
        ("validation-header", "markdown", grading),
        ("validation", "code", spec.validation_code),
    ]
    if spec.stretch_goal:
        parts.append(("stretch-header", "markdown", f"## Stretch\n\n{spec.stretch_goal}"))
        parts.append(("stretch", "code", ""))
    warning = "Open it after you have tried. Running it replaces your answer in the kernel."
    parts.append(("solution-header", "markdown", f"## Solution\n\n{warning}"))
    # JupyterLab shows the first line of a folded cell. A cell magic must stay the first, though.
    covered = spec.solution_code and not spec.solution_code.startswith("%%")
    cover = "# One solution\n" if covered else ""
    parts.append(("solution", "code", cover + spec.solution_code))
    if spec.solution_explanation:
        explanation = f"Why it works:\n\n{spec.solution_explanation}"
        parts.append(("solution-explanation", "markdown", explanation))
    return parts


def _cell(key: str, role: str, cell_type: str, source: str) -> JsonCell:
    tags = [f"role:{role}", *[RAISES] * (cell_type == RAISES)]
    cell_type = "code" if cell_type == RAISES else cell_type
    metadata: dict[str, object] = {"tags": tags}
    if role in _HIDDEN_ROLES:
        metadata["jupyter"] = {"source_hidden": True}
    cell = {"cell_type": cell_type, "id": key, "metadata": metadata}
    results: JsonCell = {"execution_count": None, "outputs": []} if cell_type == "code" else {}
    return {**cell, **results, "source": source.splitlines(keepends=True)}


def _hints(spec: Spec) -> list[str]:
    return [markdown.dropdown(f"Hint {number}", hint) for number, hint in enumerate(spec.hints, 1)]
