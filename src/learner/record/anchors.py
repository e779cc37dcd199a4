"""The code that a question is about: recognising it later, moved, renamed or laid out anew."""

from __future__ import annotations

# hashlib would load OpenSSL.
from _blake2 import blake2b
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from learner import textfile
from learner.syntax import tracing
from learner.syntax.languages import language_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from learner.syntax.functions import Function

UNCHANGED = "unchanged"
CHANGED = "changed"
GONE = "gone"

# Outside a function, a question is taken to be about its line and the rest of that paragraph.
_PASSAGE_LINES = 12
_PASSAGE_LIMIT = 2000
_WHITESPACE = b" \t\r\n\v\f"
_MOST_MARKS_OF_FUNCTION = 8
_MOST_MARKS_OF_PASSAGE = 200
_DECORATORS = ("decorator", "attribute_item")


class Anchor(NamedTuple):
    """`line` is 0 for a whole file. `fingerprint` is of its `size` bytes that are no whitespace.

    Release 1.0 kept no more. `shape` is of its syntax, less a function's name. `marks` are those
    of a function's longest lines, or of a passage with a neighbour on each side. `has_twin` says
    that another function had that shape, so that only the name tells them apart.
    """

    file: str
    line: int = 0
    function: str = ""
    fingerprint: str = ""
    size: int = 0
    shape: str = ""
    marks: str = ""
    has_twin: bool = False

    @property
    def own_marks(self) -> list[int]:
        marks = tracing.unpacked(self.marks)
        return marks if self.function or not self.line else marks[1:-1]


class Location(NamedTuple):
    """Where an anchor's code is now. Lines count from 1, and are 0 when it is gone."""

    state: str
    first_line: int = 0
    last_line: int = 0


def fingerprint(code: bytes) -> str:
    """The same for code that differs only in whitespace."""
    return blake2b(code.translate(None, _WHITESPACE), digest_size=8).hexdigest()


def lines_of(source: bytes) -> list[bytes]:
    """A file's lines in UTF-8, numbered as the parser numbers them."""
    text = textfile.as_utf8(source)
    return text.removesuffix(b"\n").split(b"\n" if b"\n" in text else b"\r")


# A question's excerpt and its card both want the anchor.
@lru_cache(maxsize=1)
def make(file: str, source: bytes, line: int = 0, last_line: int = 0) -> Anchor:
    """Anchor to the innermost function around a line, else to the passage that starts there.

    With `last_line` it is always a passage, and ends there.
    """
    return _code(file, source).anchor(line, last_line)


def locate(anchor: Anchor, source: bytes | None) -> Location:
    """Find an anchor's code in its file's present bytes."""
    return Location(GONE) if source is None else _code(anchor.file, source).locate(anchor)


class Code:
    """A file, which is parsed when that is first needed."""

    def __init__(self, file: str, source: bytes) -> None:
        self._file, self._source = file, source
        self._lines = lines_of(source)
        self._tokens: dict[Function, list[bytes]] = {}

    @cached_property
    def functions(self) -> list[Function]:
        if language_of(self._file, self._source) is None:
            return []
        from learner.syntax.functions import functions_in

        return functions_in(self._file, self._source)

    def start_of(self, function: Function) -> int:
        """The line of its first decorator."""
        return self._nodes_of(function)[0].start_point[0] + 1

    def anchor(self, line: int, last_line: int) -> Anchor:
        reaching = [f for f in self.functions if line <= f.last_line] if line else []
        following = [f for f in reaching if f.first_line > line][:1]
        around = [f for f in reaching if f.first_line <= line]
        around += [f for f in following if self.start_of(f) <= line]
        if around and not last_line:
            return self._function_anchor(around[-1], line)
        last = (last_line or self._passage_end(line)) if line else len(self._lines)
        code = b"".join(self._lines[max(line - 1, 0) : last]).translate(None, _WHITESPACE)
        code = code[:_PASSAGE_LIMIT] if line else code
        marks = self._text.marks_in(line, last)
        if line and len(marks) <= _MOST_MARKS_OF_PASSAGE:
            before, after = self._text.marks_in(0, line - 1), self._text.marks_in(last + 1, 2**31)
            marks = [*(before[-1:] or [0]), *marks, *(after[:1] or [0])]
        else:
            marks = [] if line else _longest(marks)
        shape = self._shape_of_lines(line or 1, last)
        return Anchor(
            self._file, line, "", fingerprint(code), len(code), shape, tracing.packed(marks)
        )

    def locate(self, anchor: Anchor) -> Location:
        if anchor.function:
            state, function = self.function_of(anchor)
            return (
                Location(state, function.first_line, function.last_line)
                if function
                else Location(GONE)
            )
        if not anchor.line:
            same = anchor.fingerprint in ("", fingerprint(b"".join(self._lines)))
            same = (
                anchor.shape == self._shape_of_lines(1, len(self._lines)) if anchor.shape else same
            )
            return Location(UNCHANGED if same else CHANGED, 1, len(self._lines))
        if anchor.own_marks:
            return self._traced_passage(anchor)
        if anchor.size:
            return self._same_passage(anchor)
        # The shell edition fingerprinted nothing, so no change can be claimed.
        if anchor.line > len(self._lines):
            return Location(GONE)
        return Location(UNCHANGED, anchor.line, self._passage_end(anchor.line))

    def function_of(self, anchor: Anchor) -> tuple[str, Function | None]:
        # Overloads share a name, and a function moved to another class has a new one.
        near = sorted(
            self._by_word.get(_word_of(anchor.function), ()),
            key=lambda f: (_name_of(f) != anchor.function, abs(f.first_line - anchor.line)),
        )
        named = [f for f in near if _name_of(f) == anchor.function]
        for function in named if anchor.has_twin else near:
            if self._is_same(anchor, function):
                return UNCHANGED, function
        if named:
            return CHANGED, max(named, key=lambda function: self._likeness(anchor, function))
        if anchor.has_twin:
            return GONE, None
        renamed = [
            f for f in self.functions if self._may_be(anchor, f) and self._is_same(anchor, f)
        ]
        return (UNCHANGED, renamed[0]) if len(renamed) == 1 else (GONE, None)

    @cached_property
    def _text(self) -> tracing.Text:
        return tracing.Text(textfile.decode(b"\n".join(self._lines)))

    @cached_property
    def _by_word(self) -> dict[str, list[Function]]:
        found: dict[str, list[Function]] = {}
        for function in self.functions:
            found.setdefault(_word_of(_name_of(function)), []).append(function)
        return found

    def _function_anchor(self, function: Function, line: int) -> Anchor:
        code, shape = (
            self._bytes_of(function).translate(None, _WHITESPACE),
            self._shape_of(function),
        )
        size = function.body.descendant_count
        alike = (f for f in self.functions if f.body.descendant_count == size and f is not function)
        marks = _longest(tracing.Text(textfile.decode(self._bytes_of(function))).marks)
        body = self._words_of_body(function)
        has_twin = any(self._words_of_body(f) == body and self._shape_of(f) == shape for f in alike)
        name = _name_of(function)
        return Anchor(
            self._file,
            line,
            name,
            fingerprint(code),
            len(code),
            shape,
            tracing.packed(marks),
            has_twin,
        )

    def _words_of_body(self, function: Function) -> bytes:
        return (function.body.text or b"").translate(None, _WHITESPACE)

    def _bytes_of(self, function: Function) -> bytes:
        return b"\n".join(self._lines[function.first_line - 1 : function.last_line])

    def _nodes_of(self, function: Function) -> list[Node]:
        nodes = [function.node]
        # Finding a sibling costs a walk from the root, which a look at the line above may spare.
        above = self._lines[function.first_line - 2].strip() if function.first_line > 1 else b""
        if above.startswith((b"@", b"#[")) or above.endswith((b")", b"]")):
            while (earlier := nodes[0].prev_named_sibling) and earlier.type in _DECORATORS:
                nodes.insert(0, earlier)
        return nodes

    def _shape_of(self, function: Function, calling_itself: str = "") -> str:
        """With a former name, the calls that it makes to itself are read under that name."""
        from learner.syntax.shapes import tokens_of

        word = _word_of(function.name).encode(errors="replace")
        if function not in self._tokens:
            *decorators, own = self._nodes_of(function)
            tokens = tokens_of([own], range(2**31))
            head = tokens[: len(tokens) - len(tokens_of([function.body], range(2**31)))]
            if names := [at for at, token in enumerate(head) if token.lstrip(b'"') == word]:
                del tokens[names[0]]
            self._tokens[function] = tokens_of(decorators, range(2**31)) + tokens
        former = _word_of(calling_itself).encode() or word
        names_now = {word: former, b'"' + word: b'"' + former}
        return _digest([names_now.get(token, token) for token in self._tokens[function]])

    def _shape_of_lines(self, first: int, last: int) -> str:
        if self._root is None:
            return _digest(
                [tracing.Text(textfile.decode(b"\n".join(self._lines[first - 1 : last]))).stream]
            )
        from learner.syntax.shapes import tokens_of

        return _digest(tokens_of([self._root], range(first - 1, self._with_closers(last))))

    @cached_property
    def _root(self) -> Node | None:
        if (language := language_of(self._file, self._source)) is None:
            return None
        from learner.syntax import parsing

        try:
            return parsing.parse(language, textfile.as_utf8(self._source)).root_node
        except parsing.UnparsableError:
            return None

    def _is_same(self, anchor: Anchor, function: Function) -> bool:
        if anchor.shape:
            return any(self._shape_of(function, n) == anchor.shape for n in ("", anchor.function))
        code = self._bytes_of(function)
        new, old = (_word_of(name).encode() for name in (_name_of(function), anchor.function))
        return any(fingerprint(code.replace(new, old, n)) == anchor.fingerprint for n in (1, -1))

    def _may_be(self, anchor: Anchor, function: Function) -> bool:
        """A quick look, before the whole of a function is walked."""
        size = len(self._bytes_of(function).translate(None, _WHITESPACE))
        return bool(anchor.shape) or abs(size - anchor.size) < 100 or not anchor.size

    def _likeness(self, anchor: Anchor, function: Function) -> int:
        marks = self._text.marks_in(function.first_line, function.last_line) if anchor.marks else []
        return len(set(anchor.own_marks).intersection(marks))

    def _passage_end(self, line: int) -> int:
        end = line
        while end < min(len(self._lines), line + _PASSAGE_LINES - 1) and self._lines[end].strip():
            end += 1
        return end

    def _traced_passage(self, anchor: Anchor) -> Location:
        """Changed if a third of it is left, or if something else stands between its neighbours."""
        text, marks = self._text, tracing.unpacked(anchor.marks)
        total, end = tracing.weight_of(anchor.own_marks), len(marks) - 1

        def is_evidence(first: int, stop: int, offset: int) -> bool:
            return 3 * tracing.weight_of(marks[max(first, 1) : min(stop, end)]) >= total

        def line_at(offset: int) -> int:
            return text.numbers[text.piece_at(offset + 1) - 1]

        found = tracing.Finder(text, marks).align(marks, is_evidence)
        if own := sorted(at for at in found if 0 < at < end):
            first = min(line_at(found[at]) for at in own)
            last = max(line_at(found[at] + tracing.size_of(marks[at]) - 1) for at in own)
            if len(own) == end - 1 and self._shape_of_lines(first, last) == anchor.shape:
                return Location(UNCHANGED, first, self._with_closers(last))
            if 0 in found and own[0] > 1:
                first = min(first, line_at(found[0] + tracing.size_of(marks[0])))
            elif own[0] > 1:
                first = max(first - own[0] + 1, 1)
            return Location(
                CHANGED, first, max(last, self._passage_end(first)) if own[-1] < end - 1 else last
            )
        starts = [s + tracing.size_of(marks[0]) for s in text.places.get(marks[0], ())]
        stops = text.places.get(marks[-1], []) if marks[-1] else [len(text.stream)]
        gaps = [(a, b) for a in (starts if marks[0] else [0]) for b in stops if a < b]
        if len(gaps) == 1 and (marks[0] or marks[-1]) and gaps[0][1] - gaps[0][0] <= 2 * total + 20:
            return Location(CHANGED, line_at(gaps[0][0]), line_at(gaps[0][1] - 1))
        return Location(GONE)

    def _with_closers(self, last: int) -> int:
        """Past the lines after this one that only close its brackets."""
        while (row := b"".join(self._lines[last : last + 1]).strip()) and not row.strip(b",;)"):
            last += 1
        return last

    def _same_passage(self, anchor: Anchor) -> Location:
        """With only its fingerprint to go by, a passage that has changed is not recognised."""
        packed = [line.translate(None, _WHITESPACE) for line in self._lines]
        code, size = b"".join(packed), min(anchor.size, _PASSAGE_LIMIT)
        starts, offset = [], 0
        for number, line in enumerate(packed, 1):
            if line and fingerprint(code[offset : offset + size]) == anchor.fingerprint:
                starts.append(number)
            offset += len(line)
        if not starts:
            return Location(GONE)
        first = last = min(starts, key=lambda number: abs(number - anchor.line))
        while (size := size - len(packed[last - 1])) > 0 and last < len(packed):
            last += 1
        return Location(UNCHANGED, first, last)


_code = lru_cache(maxsize=2)(Code)


def _name_of(function: Function) -> str:
    return textfile.storable(function.name)


def _word_of(name: str) -> str:
    return name.rpartition(".")[2]


def _longest(marks: list[int]) -> list[int]:
    return sorted(dict.fromkeys(marks), key=tracing.size_of)[-_MOST_MARKS_OF_FUNCTION:]


def _digest(tokens: list[bytes]) -> str:
    return blake2b(b"\0".join(tokens), digest_size=8).hexdigest()
