"""How much writing one part of a function again would teach."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache

from learner.syntax.parsing import bytes_of
from learner.syntax.parts import Part

_Run = tuple[bytes, ...]

_OF_KIND = {
    "condition": 10,
    "step": 9,
    "return": 9,
    "yield": 9,
    "result": 8,
    "update": 7,
    "value": 6,
    "items": 5,
    "action": 4,
}
# What a flaw leaves of a part's worth: such a part is cut only if there is nothing else.
_FLAWED = 0.05
_LONGEST_PART, _MOST_NAMES = 12, 20
# How far around a part, in bytes, a reader's eye finds its answer.
_IN_SIGHT, _CLOSE_BY = 1500, 400
_ONE_WORD = re.compile(rb"""[-@$&*]?[\w.]*|"+[^"{]*"+|'[^']*'|\[\]|\{\}|\(\)""")
_NOTHING = rb"(?:nil|null|None|undefined|nullptr)"
# Whether something is there, is empty, or has some type.
_IS_THERE = (
    rb"(?:[\w.#$]+ (?:[!=]==?|is|is not) " + _NOTHING + rb"|(?:!|not )[\w.#$]+"
    rb"|!?[\w.]+\.(?:isEmpty|is_empty|is_none|is_some)\(\)|[\w.]+ [!=]==? (?:\"\"|'')"
    rb"|[\w.]+\([\w.]*\) [!=]= nil|typeof [\w.]+ [!=]==? .\w+.)"
)
_BOILERPLATE = re.compile(
    _IS_THERE + rb"(?: (?:&&|\|\||and|or) " + _IS_THERE + rb")*"
    rb"|(?:[-*&]?[\w.\"\[\]]+(?:\{\})?, )+[\w.\"]+|.*, err|err != nil .*"
    rb"|(?:Ok|Some|Err)\((?:[\w.:()]*|\w+ \{ [\w, ]+ \})\)"
    rb"|(?:new |&)?[\w.:<>]+(?:\(\)|\{\})|make\(.*|[\w.]+(?:\+\+|--| [-+]= 1)|(?:\+\+|--)\w+"
    rb"|.*\b(?:Errorf|errors\.New|\w*(?:Error|Exception))\(.*"
    rb"|(?:[\w$]+ \|\| ){2,}\S+|[a-z] > 0|append\([*\w.]+, [*&\w.]+\)"
    rb"|\w+ < 0 (?:\|\||or) \w+ >= [\w.()]+|[\w.]+\.length !==? [\w.]+\.length|\w+ = .*"
    rb"|\[?(?:iter|next)\([\w\[\]]+\).*|[\w.]+\[:\]|let .*"
    rb"|.* as [A-Z][^()]*|[\w.]+ as \w+|(?:t\.)?cast\(.*",
    re.DOTALL,
)
# One call, index or wrapping of one name, and a test for emptiness: right, but soon written.
_THIN = re.compile(
    rb"(?:await |new |[&!*]|not )?[\w.#:$]*(?:\(\))?[(\[{][&*]?(?:[\w.#$]+|\".{0,3}\")?[)\]}]\??"
    rb"|[\w.#$()]+ (?:[<>]|[!=]==?) 0|\w+ ===? \w+"
    rb"|[\w.]+ [!=]==? \"[^\"]*\"|\"[^\"]*\" (?:not )?in \w+"
)
# One comparison with a constant, or of one length or search: the idiom is all there is to it.
_CONSTANT = rb"""(?:-?[01]|[a-z]?'[^']*'|"[^"]*"|(?:\w+(?:\.|::))*[A-Z]\w*)"""
_STOCK_TEST = re.compile(
    rb"[^\s]+ (?:[<>]=?|[!=]==?) " + _CONSTANT + rb"|\w+ (?:[<>]=?|[!=]==?) "
    rb"(?:len\([\w.]+\)|[\w.]+\.(?:length|size|len)(?:\(\))?)|\S+ ?% ?2 [!=]==? [01]"
    rb"|len\([\w.]+\) [!=]= \d"
    rb"|\w+ (?:!==?|is|is not) \w+|\w+(\.\S+) [!=]==? \w+\1"
)
# A test of presence tacked on to another is for a case that nothing else tells of.
_HIDDEN_CASE = re.compile(rb"(?:&&|\band) [\w.#$]+ (?:!==?|is not) " + _NOTHING + rb"$")
# Names that are only handed on, borrowed, looked up or put side by side.
_PLUMBING = re.compile(
    rb"[\w.#:]+\((?:[a-z_][\w.]*, )+[a-z_][\w.]*\)|&(?:mut )?[\w.]+\[\w+\]|\w+ (?:not )?in [\w.]+"
    rb"|\(\w+, \w+(?: \{[\w, ]+\})?\)|\w+\[\d:\]"
)
_OPERATORS = b"-+*/%<>=!&|:"
_LETTERS = bytes(byte for byte in range(128) if chr(byte).isalnum()) + b"_"
_AS_SPACES = bytes.maketrans(b"\t\n\r\f\v", b"     ")
_MUCH_ALIKE = 0.85
_PHRASE, _MOST, _NEARLY_ALL = 3, 0.65, 0.8
_RAISES = re.compile(rb"\b(?:raise|throw|panic|Errorf|errors\.New|Err)\b")
_TEXT = re.compile(rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`""")
_NAME = re.compile(rb"[A-Za-z_]\w*|\d\w*")
_NUMBER = re.compile(rb"\b(?![012]\b|100?\b)\d\w*")
_LOGIC = re.compile(
    rb"\s(?:[-+*/%<>&|^?]|[-+*<>=!|]=|[=!]==|&&|\|\||\?\?|<<|>>|//|and|or|in|if|for)\s|\w\["
    rb"|\w[-+*/]\w"
)
_COMMENT = re.compile(rb"(?:^|\s)(?:#|//|/?\*)\s(.*)")
_TOO_COMMON = {b"self", b"this", b"not", b"and", b"len", b"get", b"the", b"new", b"length"}


# The parts of the function that wins are valued again.
@lru_cache(maxsize=256)
def of(part: Part, source: bytes) -> float:
    node, text = part.node, bytes_of(part.node, source)
    lines = node.end_point[0] - node.start_point[0] + 1
    if lines > _LONGEST_PART:
        return 0
    if _ONE_WORD.fullmatch(text):
        # There is little to work out in a lone name, and nothing in `count = 0`.
        return 0 if part.kind == "value" else _OF_KIND[part.kind] * _FLAWED / 2
    # Nobody can write a long expression or a message again from its surroundings.
    burden = 1 + (lines - 1) / 2 + max(0, len(text) - 60) / 40 + text.count(b'"') / 8
    logic = len(_LOGIC.findall(_TEXT.sub(b"", text)))
    worth = _OF_KIND[part.kind] / burden * (0.7, 1, 1.15, 1.2)[min(logic, 3)]
    # Nor a chain of special cases, or an assignment inside an expression.
    worth *= 0.4 if _THIN.fullmatch(text) or logic > 5 or re.search(rb"\(.* = ", text) else 1
    worth *= 0.4 if _STOCK_TEST.fullmatch(text) and not _THIN.fullmatch(text) else 1
    worth *= 0.3 if _HIDDEN_CASE.search(text) else 1
    worth *= 0.4 if part.kind not in ("return", "yield") and _PLUMBING.fullmatch(text) else 1
    worth *= _left_unsaid(part, source)
    copied = share_found_elsewhere(text, source, _PHRASE)
    worth *= 0.15 if copied > _NEARLY_ALL else 0.6 if copied > _MOST else 1
    is_flawed = _is_boilerplate(part, text) or _is_given_away(part, text, source)
    worth *= 0.2 if _has_magic_number(part, text, source) else 1
    return worth * (_FLAWED if is_flawed else 0.5 ** _unknowable(text, source))


def share_found_elsewhere(text: bytes, source: bytes, length: int) -> float:
    """How many of its runs of `length` tokens could be copied from elsewhere in the file."""
    own = Counter(_runs(tokens_of(text), length))
    everywhere = _foreseen(source)
    if not own.keys() <= everywhere.keys():
        everywhere = _runs_in_file(source, length)
    return sum(everywhere[run] > count for run, count in own.items()) / max(1, len(own))


def foresee(source: bytes, texts: Iterable[bytes]) -> None:
    """Say which code will be valued: counting only its runs is quicker than counting them all."""
    wanted = {run for text in texts for run in _runs(tokens_of(text), _PHRASE)}
    found = Counter(filter(wanted.__contains__, _runs(_tokens_in_file(source), _PHRASE)))
    _foreseen(source).update({run: found[run] for run in wanted})


@lru_cache(maxsize=1)
def _foreseen(source: bytes) -> dict[_Run, int]:
    return {}


def tokens_of(text: bytes) -> list[bytes]:
    """Words, runs of operators and single other signs. A pattern takes four times as long."""
    text = text.translate(_AS_SPACES)
    for sign in set(text.translate(None, _LETTERS + b" ")):
        # Operators are set apart by tabs, which then go wherever two of them meet.
        apart = b"\t%c\t" if sign in _OPERATORS else b" %c "
        text = text.replace(b"%c" % sign, apart % sign)
    return text.replace(b"\t\t", b"").split()


_tokens_in_file = lru_cache(maxsize=1)(tokens_of)


def _runs(tokens: list[bytes], length: int) -> Iterator[_Run]:
    return zip(*(tokens[at:] for at in range(length)), strict=False)


@lru_cache(maxsize=2)
def _runs_in_file(source: bytes, length: int) -> Counter[_Run]:
    return Counter(_runs(_tokens_in_file(source), length))


def _is_boilerplate(part: Part, text: bytes) -> bool:
    header = part.node.parent
    counts = header and header.type in ("for_statement", "for_clause") and part.kind != "items"
    is_routine = counts and re.fullmatch(rb"\w+ (?:[<>]=? [\w.()]+(?: ?- ?1)?|[-+]= \d)", text)
    is_last_index = re.fullmatch(
        rb"(?:len\([\w.]+\)|[\w.]+\.(?:length|(?:size|len)\(\))) ?- ?1", text
    )
    return bool(is_routine or is_last_index or _BOILERPLATE.fullmatch(text))


def _left_unsaid(part: Part, source: bytes) -> float:
    """A comment on a part, or the error that it guards, tends to say it, even in other words."""
    start, end = part.node.start_byte, part.node.end_byte
    above = source[max(0, start - _CLOSE_BY) : start].split(b"\n")[-2:-1]
    after, *below = source[end : end + _CLOSE_BY].split(b"\n")
    under = b" ".join(below[:1]) if part.kind == "condition" else b""
    is_commented = _COMMENT.search(after) or any(
        _COMMENT.match(line.strip()) for line in (*above, under)
    )
    is_refusal = part.kind == "condition" and _RAISES.search(after + under)
    return (0.5 if is_commented else 1) * (0.6 if is_refusal else 1)


def _is_given_away(part: Part, text: bytes, source: bytes) -> bool:
    """Whether a comment beside it says it in words, or a line nearby has nearly the same code."""
    start, end = part.node.start_byte, part.node.end_byte
    *above, before = source[max(0, start - _IN_SIGHT) : start].split(b"\n")
    after, *below = source[end : end + _IN_SIGHT].split(b"\n")
    comments = _COMMENT.findall(after)
    # A comment speaks for the first two lines under it.
    for line in reversed(above if _COMMENT.match(b"".join(above[-1:]).strip()) else above[:-1]):
        if not (found := _COMMENT.match(line.strip())):
            break
        comments.append(found[1])
    if part.kind == "condition" and below and (found := _COMMENT.match(below[0].strip())):
        comments.append(found[1])
    wanted, said = _words(text), _words(b" ".join(comments))
    if wanted & said and 3 * len(wanted & said) >= len(wanted):
        return True
    told = b"".join(below[:1])
    if (
        part.kind == "condition"
        and _RAISES.search(told)
        and len(wanted) > 2
        and wanted <= _words(told)
    ):
        return True
    if len(text) < 8:
        return False
    first, stop = max(0, start - 3 * _IN_SIGHT), end + 3 * _IN_SIGHT
    # Most parts stand there once, and compiling a pattern costs far more than counting.
    if source.count(text, first, stop) > 1:
        same = re.compile(rb"(?<![\w.])%s(?!\w)" % re.escape(text))
        if len(same.findall(source, first, stop)) > 1:
            return True
    if _has_twin(text, source[first:stop]):
        return True
    nearby = {line.strip() for line in above[-30:] + below[:30]}
    return len(text) > 15 and _is_much_like((before + text + after).strip(), nearby)


def _is_much_like(line: bytes, others: set[bytes]) -> bool:
    def could_be(other: bytes) -> bool:
        """No more bytes can match than either has of the other's, which is quick to count."""
        shared = min(len(a) - len(a.translate(None, b)) for a, b in ((line, other), (other, line)))
        return 2 * shared / (len(line) + len(other)) >= _MUCH_ALIKE

    return any(get_close_matches(line, [each], 1, _MUCH_ALIKE) for each in filter(could_be, others))


def _has_twin(text: bytes, around: bytes) -> bool:
    """Whether code nearby is the same but for one name throughout, or a third of its names."""
    names = _NAME.findall(text)
    if not 3 <= len(names) <= _MOST_NAMES:
        return False
    shape = re.compile(rb"\b" + rb"(\w++)".join(map(re.escape, _NAME.split(text))))
    for other in shape.findall(around):
        changes = [pair for pair in zip(names, other, strict=True) if pair[0] != pair[1]]
        is_renamed = len(changes) > len(set(changes)) == 1
        if is_renamed or (len(names) > 3 and 0 < 3 * len(changes) <= len(names)):
            return True
    return False


def _has_magic_number(part: Part, text: bytes, source: bytes) -> bool:
    """Whether it needs a number that nothing close by suggests."""
    start, end = part.node.start_byte, part.node.end_byte
    beside = source[max(0, start - _CLOSE_BY) : start] + b" " + source[end : end + _CLOSE_BY]
    return bool(set(_NUMBER.findall(_TEXT.sub(b"", text))) - set(_NUMBER.findall(beside)))


def _unknowable(text: bytes, source: bytes) -> float:
    """How much of it could only be guessed: texts, numbers and names found nowhere else."""
    texts = [each for each in _TEXT.findall(text) if len(each) > 4 and source.count(each) == 1]
    own, everywhere = Counter(_NAME.findall(_TEXT.sub(b"", text))), _names_in(source)
    alone = [name for name in own if everywhere[name] == own[name] and len(name) > 1]
    numbers = sum(name[:1].isdigit() for name in alone)
    # One new name is often the language's own function, and knowing that is the exercise.
    names = max(0, len(alone) - numbers - 1)
    return 2 * len(texts) + numbers + names + 2 * bool(re.search(rb"[(=,]\s*/[^/*\s]|^/", text))


@lru_cache(maxsize=1)
def _names_in(source: bytes) -> Counter[bytes]:
    return Counter(_tokens_in_file(source))


def _words(text: bytes) -> set[bytes]:
    """Cut short, so that `expired` meets `expires_at`."""
    words = {word.lower() for word in re.findall(rb"[A-Z]?[a-z]{2,}", text)} - _TOO_COMMON
    return {word[:4] for word in words if len(word) > 2}
