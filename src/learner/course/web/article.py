"""The curriculum as markup: chapters under their headings, with steps that can be ticked."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from markdown_it.token import Token

from learner.course.curriculum import Curriculum
from learner.course.folder import CHEATSHEET, CURRICULUM
from learner.course.web.links import SHEET, Links
from learner.course.web.state import tickable
from learner.page import prose, sanitise
from learner.page.shell import escape

_BOX = re.compile(r"\[([ xX])\](?:\s+|$)")
_SECTION_NUMBER = re.compile(r"(?:section\s+)?[\d.]*\d[\s.:—–-]*", re.IGNORECASE)


@dataclass
class Chapter:
    """What stands under one heading of the outline. `number` is set if it is a section."""

    anchor: str = ""
    number: str = ""
    title: str = ""
    tokens: list[Token] = field(default_factory=list)

    @property
    def markup(self) -> str:
        # Each chapter is cleaned alone, so that nothing left open in it can swallow the next.
        return sanitise.clean(prose.render(self.tokens))


def chapters(curriculum: Curriculum, links: Links) -> list[Chapter]:
    """The first chapter has no heading: it is what stands between the title and the next."""
    return _Writer(CURRICULUM, curriculum, links).chapters()


def cheatsheet(sheet: Curriculum, links: Links) -> Chapter:
    """One chapter, without its title, in which nothing is a section or a step."""
    return _Writer(CHEATSHEET, replace(sheet, sections=[], steps=[]), links).chapters()[0]


class _Writer:
    def __init__(self, document: str, curriculum: Curriculum, links: Links) -> None:
        self._document = document
        self._is_sheet = document == CHEATSHEET
        self._prefix = f"{SHEET}-" if self._is_sheet else ""
        self._links = links
        self._tokens = prose.parse(curriculum.text)
        self._sections = {section.line: section for section in curriculum.sections}
        self._steps = {step.body.number: step for step in tickable(curriculum) if step.body}
        self._title_line = next((h.line for h in curriculum.document.headings if h.level == 1), 0)
        self._unclaimed = {f"s{section.id}" for section in curriculum.sections}
        self._taken = {"", "theme", *self._unclaimed}
        self._repeats: Counter[str] = Counter()
        self._levels = [0] if self._is_sheet else []

    def chapters(self) -> list[Chapter]:
        found, line, skip_to = [Chapter()], 1, 0
        for index, token in enumerate(self._tokens):
            line = token.map[0] + 1 if token.map else line
            is_heading = token.type == "heading_open"
            if (
                is_heading
                and line == self._title_line
                and len(found) == 1
                and line not in self._sections
            ):
                skip_to = index + 3
            elif is_heading and (chapter := self._heading(index, line)):
                found.append(chapter)
            elif token.type == "list_item_open":
                self._list_item(index, line)
            elif token.type in ("paragraph_open", "blockquote_open"):
                self._classify(index)
            elif token.children:
                self._inline(token.children, line)
            if index >= skip_to:
                found[-1].tokens.append(token)
        return found

    def _heading(self, index: int, line: int) -> Chapter | None:
        opening, inline, closing = self._tokens[index : index + 3]
        children = inline.children or []
        title, level = " ".join(prose.text_in(children).split()), int(opening.tag[1])
        section = self._sections.get(line)
        # Courses go from `#` straight to `###`, and a screen reader would report a level missing.
        self._levels = [*(above for above in self._levels if above < level), level]
        opening.tag = closing.tag = f"h{min(len(self._levels) + 1, 6)}"
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        opening.attrs["id"] = anchor = self._prefix + self._fresh(slug)
        if self._is_sheet or opening.level or not (section or level <= 2):
            opening.attrs["class"] = "minor"
            return None
        if section is None:
            return Chapter(anchor, "", title)
        lead = next((child for child in children if child.type == "text" and child.content), None)
        if lead and (number := _SECTION_NUMBER.match(lead.content)) and section.title:
            lead.content = lead.content[number.end() :]
            title = " ".join(prose.text_in(children).split())
            children.insert(0, prose.markup(f'<span class="eyebrow">Section {section.id}</span> '))
        name = f"s{section.id}"
        anchor = name if name in self._unclaimed else anchor
        self._unclaimed.discard(name)
        return Chapter(anchor, section.id, title)

    def _list_item(self, index: int, line: int) -> None:
        item, paragraph, inline = [*self._tokens[index : index + 3], None][:3]
        if not (item and paragraph and inline and paragraph.tag == "p" and inline.children):
            return
        first = inline.children[0]
        if first.type != "text" or not (box := _BOX.match(first.content)):
            return
        first.content = first.content[box.end() :]
        step, name = self._steps.get(line), f"{self._prefix}ui-box-{line}"
        state = f'data-step="{escape(step.id)}"' if step else "disabled"
        checked = " checked" * (box[1] != " ")
        item.attrs["class"] = "step"
        inline.children.insert(
            0, prose.markup(f'<input id="{name}" {state}{checked}><label for="{name}">')
        )
        inline.children.append(prose.markup("</label>"))

    def _classify(self, index: int) -> None:
        token = self._tokens[index]
        is_quote = token.type == "blockquote_open"
        below = self._tokens[min(index + 1 + is_quote, len(self._tokens) - 1)]
        lead_in = prose.text_in((below.children or [])[:3]).lower()
        name = "checkpoint" if is_quote else "goal"
        if re.match(rf"{name}\b[^:]{{0,8}}:", lead_in):
            token.attrs["class"] = name

    def _inline(self, children: list[Token], line: int) -> None:
        self._links.rewrite(children, self._document, line)
        for child in children:
            if child.type == "anchor":
                name = str(child.attrs.pop("id"))
                if name not in self._taken and not name.startswith("ui-"):
                    self._taken.add(name)
                    child.attrs["id"] = self._prefix + name

    def _fresh(self, slug: str) -> str:
        """An id that neither the curriculum nor the page's own controls have."""
        stem = f"-{slug}" if slug.startswith("ui-") else slug
        name = stem
        while name in self._taken:
            self._repeats[stem] += 1
            name = f"{stem}-{self._repeats[stem]}"
        self._taken.add(name)
        return name
