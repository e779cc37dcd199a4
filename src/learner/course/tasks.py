"""An exercise in the real code: what is stored of it, and the files that it starts from.

A rebuild takes a function's body away, and a replay takes back a commit. Only the name of the
function or the commit is stored. The rest is worked out from the project as it is today.
"""

from __future__ import annotations

import json
import os
import re
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher, get_close_matches

from learner import files, textfile, versioned
from learner.course import markdown
from learner.course.folder import Course, read_source
from learner.course.notebook import digest
from learner.errors import LearnerError
from learner.git import commits
from learner.project import past_fixes, testfiles
from learner.syntax import functions, languages
from learner.syntax.functions import Function
from learner.syntax.language import Language

VERSION = 1
_PROSE = re.compile(r"(?i)\.(?:md|rst|txt|adoc)$|(?:^|/)(?:change|news|readme)[^/]*$")


@dataclass(frozen=True)
class Task:
    """It has a `file` and a `function`, or a `commit`. `file` and `test` start at the project."""

    title: str = ""
    goal: str = ""
    description: str = ""
    hints: list[str] = field(default_factory=list)
    test: str = ""
    file: str = ""
    function: str = ""
    commit: str = ""

    @property
    def fingerprint(self) -> str:
        """Changes with what a proof is about, and not with the wording."""
        return digest([self.file, self.function, self.commit, self.test])

    @property
    def target(self) -> dict[str, dict[str, str]]:
        """As a spec has it."""
        if self.commit:
            return {"replay": {"commit": self.commit}}
        return {"rebuild": {"file": self.file, "function": self.function}}


@dataclass(frozen=True)
class Start:
    """Each file that differs, from the top of the repository: as it is, and as the learner gets it.

    `tests` are those that a replayed commit changed.
    """

    real: dict[str, bytes]
    given: dict[str, bytes]
    tests: list[str] = field(default_factory=list)

    def changes(self, file: str) -> list[tuple[range, range]]:
        """Each run of lines that differs, counted from 0, in the given file and the real one."""
        given, real = (side[file].splitlines() for side in (self.given, self.real))
        found = SequenceMatcher(None, given, real, autojunk=False).get_opcodes()
        return [(range(a, b), range(c, d)) for kind, a, b, c, d in found if kind != "equal"]

    @property
    def function(self) -> str:
        """The function of the first file in which the work begins, if it begins in one."""
        file = next(iter(self.real))
        line = self.place(file)[1]
        known = functions.functions_in(file, textfile.as_utf8(self.real[file]))
        return next((f.name for f in known if f.first_line <= line <= f.last_line), "")

    def place(self, file: str) -> tuple[int, int]:
        """The line where the work begins, in the given file and the real one. Imports aside."""
        changes = self.changes(file)
        given, real = next((each for each in changes if each[0]), changes[-1])
        return given.start + 1, real.start + 1


def name_for(number: int) -> str:
    return f"internals/tasks/exercise-{number:02d}.json"


def as_text(task: Task) -> str:
    return json.dumps({"version": VERSION, **asdict(task)}, indent=2, ensure_ascii=False) + "\n"


def load(course: Course, number: int) -> Task:
    name = name_for(number)
    stored = versioned.read(course.path(name), VERSION, key="version", limit=files.MEGABYTE) or {}
    fields = {key: stored.get(key) for key in asdict(Task())}
    hints = fields.pop("hints")
    texts = {
        key: text for key, text in fields.items() if isinstance(text, str) and "\0" not in text
    }
    if texts != fields or not isinstance(hints, list):
        raise LearnerError(
            f"{course.shown(name)} is missing or damaged.\n"
            f"Write it with `learner course scaffold`, from the spec of exercise {number}."
        )
    return Task(hints=list(map(str, hints)), **texts)


def block(task: Task, number: int, learn_dir: str) -> str:
    """Its step in the curriculum: a list item without its checkbox."""
    start, check = (f"learner course {verb} {number}{learn_dir}" for verb in ("start", "check"))
    what = f"rebuild `{task.function}`" if task.function else "replay a real commit"
    parts = [
        f"**Exercise {number:02d} — {markdown.escaped(task.title)}** ({what})",
        f"**Goal:** {task.goal}",
        task.description,
        "Run these in the repository. `start` makes a scratch copy of the project, and says where "
        "to write your answer. `check` runs the project's own tests on it, and ticks this step.",
        markdown.fenced(f"{start}\n{check}", "sh"),
        *(markdown.dropdown(f"Hint {n}", hint) for n, hint in enumerate(task.hints, 1)),
    ]
    return "\n\n".join(parts)


def start_of(course: Course, task: Task) -> Start:
    return _replay(course, task) if task.commit else _rebuild(course, task)


def is_gone(course: Course, number: int) -> bool:
    """Whether today's code no longer has its function, or its commit's lines."""
    try:
        start_of(course, load(course, number))
    except LearnerError:
        return True
    return False


def in_repository(course: Course, file: str) -> str:
    """A file of the project, named from the top of the repository, which a spec may do too."""
    for base in (course.root, course.repository.root):
        name = None if "\0" in file else course.repository.relative(os.path.join(base, file))
        if name and name.isprintable() and read_source(course, name) is not None:
            return name
    raise LearnerError(f"The project has no source file {file}.\nCorrect the exercise's `file`.")


def commit_of(course: Course, name: str) -> commits.Commit:
    found = [] if "\0" in name else commits.recent(course.repository, 1, name)
    # Given a merge, git would go on to the commit before it.
    if not found or (re.fullmatch(r"[0-9a-f]{7,}", name) and not found[0].id.startswith(name)):
        raise LearnerError(
            f"This clone has no ordinary commit {name}.\n"
            "In a shallow clone, run `git fetch --unshallow`. A merge cannot be replayed."
        )
    return found[0]


def _replay(course: Course, task: Task) -> Start:
    commit = commit_of(course, task.commit)
    code = [name for name in commit.changed if not testfiles.is_harness(name, task.test)]
    others = [name for name in code if not _PROSE.search(name)]
    # With a command of the author's own, the project may be in any language.
    sources = (list(filter(languages.name_of, code)) or others) if task.test else None
    fix = past_fixes.undo(course.repository, commit, sources)
    if fix is None:
        raise LearnerError(
            f"Commit {commit.id[:10]} cannot be taken back on today's code: it added a file, "
            "changed no test, or later commits changed its lines.\n"
            "Choose another, as from `learner course suggest`."
        )
    return Start(
        {name: read_source(course, name) or b"" for name in fix.undone}, fix.undone, fix.tests
    )


def _rebuild(course: Course, task: Task) -> Start:
    file = in_repository(course, task.file)
    data = read_source(course, file) or b""
    source, language = textfile.as_utf8(data), languages.language_of(file, data)
    if testfiles.is_harness(file, task.test):
        raise LearnerError(f"{file} is a part of the tests.\nChoose a function that they test.")
    if language:
        emptied = _emptied(language, source, _function(file, source, task.function))
    else:
        emptied = _emptied_by_indent(file, source, task.function)
    given = textfile.encode(emptied.decode(errors="surrogateescape"), like=data)
    return Start({file: data}, {file: given})


def _function(file: str, source: bytes, name: str) -> Function:
    end = testfiles.start_of_inline_tests(file, source)
    known = [f for f in functions.functions_in(file, source) if f.node.start_byte < end]
    found = [f for f in known if f.name == name] or [
        f for f in known if f.name.endswith(f".{name}")
    ]
    if len({f.name for f in found}) != 1:
        near = [f.name for f in found] or get_close_matches(name[:200], [f.name for f in known])
        raise LearnerError(
            f"{file} has {'more than one' if found else 'no'} function {name}.\n"
            + (f"Name one of: {', '.join(near)}." if near else "Correct the exercise's `function`.")
        )
    # Of overloads, the longest does the work.
    return max(found, key=lambda function: function.body.end_byte - function.body.start_byte)


def _emptied(language: Language, source: bytes, function: Function) -> bytes:
    """The file with a body that builds, and fails when it is called."""
    body, stub = function.body, language.stub.encode()
    start, end = body.start_byte, body.end_byte
    newline = textfile.newline_of(source.decode("latin-1")).encode()
    margin = _margin(source, function.node.start_byte)
    inside = (_margin(source, child.start_byte) for child in body.named_children)
    inner = next((m for m in inside if len(m) > len(margin)), margin + b"    ")
    if arrow := re.match(rb"=>?", source[start:end]):
        text = arrow[0] + b" " + stub.removesuffix(b";")
    elif source[start:end].startswith(b"{") or "{" in language.sample:
        text = b"{" + newline + inner + stub + newline + margin + b"}"
    else:
        # A docstring stays, as the comment above a function does. Comments on the work go.
        first = body.named_children[0] if body.named_children else body
        is_told = first.named_child_count == 1 and first.named_children[0].type == "string"
        above = body.prev_sibling
        while above and language.plays(above, "comments"):
            above = above.prev_sibling
        is_told &= body.named_child_count > 1
        start = first.end_byte if is_told else above.end_byte if above else start
        text = newline + inner + stub
    return language.tidy(source[:start] + text + source[end:], source[start:end])


def _emptied_by_indent(file: str, source: bytes, name: str) -> bytes:
    """For a language with no grammar here: the indented lines below the one that defines it."""
    opening = rb"(?m)^([ \t]*)[^\w\n]*(?:\w+ +)*%s\b[^\n]*\n" % re.escape(name.encode())
    found = list(re.finditer(opening + rb"((?:[ \t]*\r?\n)*\1[ \t]+\S[^\n]*\n)+", source))
    if not found:
        raise LearnerError(f"{file} has no function {name}.\nCorrect the exercise's `function`.")
    definition = min(found, key=lambda match: len(match[1]))
    start = source.index(b"\n", definition.start()) + 1
    newline = textfile.newline_of(source.decode("latin-1")).encode()
    return source[:start] + newline + source[definition.end() :]


def _margin(source: bytes, offset: int) -> bytes:
    line = source[source.rfind(b"\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(b" \t"))]
