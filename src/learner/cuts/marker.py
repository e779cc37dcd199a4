"""Finding the hole marker in a file of any size and encoding."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from learner.git.worktree import Worktree

MARKER = "LEARNER-TODO"
_WORD = MARKER.encode()

_LEADERS = (
    *(b"//", b"#", b"--", b";", b"/*", b"<!--", b"%", b"(*", b"{-", b"!", b"::"),
    *(b"/**", b"--[[", b"#=", b"#|", b"@*", b'\\"'),
)
# Elsewhere on a line these open a string, multiply, or end a word.
_LINE_LEADERS = (b"'", b'"', b"*", b"..", b"rem", b"@rem", b"dnl")
# How far before the word a leader may stand, and so how much of a chunk the next one needs.
_REACH = 512
_LONGEST_MARKDOWN_LINE = 1024 * 1024
_BOMS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")


def in_bytes(data: bytes, path: str) -> bool:
    return in_chunks((data,), path)


def in_chunks(chunks: Iterable[bytes], path: str) -> bool:
    """Whether the word follows a comment leader. In Markdown, inline code spans do not count."""
    if path.lower().endswith((".md", ".markdown")):
        return any(_is_marked(b"\n" + line) for line in _bare_lines(_narrowed(chunks)))
    carried = b"\n"
    for chunk in _narrowed(chunks):
        window = carried + chunk
        if _is_marked(window, start=max(0, len(carried) - len(_WORD))):
            return True
        carried = window[-_REACH - len(_WORD) :]
    return False


def in_file(tree: Worktree, path: str) -> bool:
    # Nearly every file is small and lacks the word, which one read shows.
    small = tree.content_if_small(path)
    if small is not None and _WORD not in small and not _is_wide(small):
        return False
    return in_chunks(tree.chunks(path), path)


def _is_marked(text: bytes, start: int = 0) -> bool:
    while (found := text.find(_WORD, start)) >= 0:
        before = text[max(0, found - _REACH) : found]
        leading = before.rstrip(b" \t")
        if leading.endswith(_LEADERS):
            return True
        line_start = max(leading.rfind(b"\n"), leading.rfind(b"\r")) + 1
        if (
            line_start
            and leading != before
            and leading[line_start:].strip().lower() in _LINE_LEADERS
        ):
            return True
        start = found + len(_WORD)
    return False


def _is_wide(head: bytes) -> bool:
    """Whether a file starts as UTF-16 or UTF-32 text does, with a BOM or without."""
    return head.startswith(_BOMS[1:]) or 0 < head[:4].count(0) < 4


def _narrowed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # The marker and its leaders are ASCII, so dropping NULs finds them in any wide encoding.
    wide = None
    for chunk in chunks:
        first = wide is None
        if first:
            wide = _is_wide(chunk)
        narrow = chunk.translate(None, b"\0") if wide else chunk
        for mark in _BOMS if first else ():
            narrow = narrow.removeprefix(mark)
        yield narrow


def _bare_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The Markdown lines that hold the word: as they are in a fence, else without their spans."""
    fence = b""
    for line in _lines(chunks):
        if _WORD in line:
            yield line if fence else _without_spans(line)
        if b"```" not in line and b"~~~" not in line:
            continue
        text = line.lstrip(b" \t>").rstrip()
        if not fence:
            text = text.lstrip(b"-+*0123456789.) ")
        rest = text.lstrip(text[:1])
        run = text[: len(text) - len(rest)]
        if fence:
            fence = b"" if run.startswith(fence) and not rest else fence
        elif run.startswith(b"~~~") or (run.startswith(b"```") and b"`" not in rest):
            fence = run


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished = b""
    for chunk in chunks:
        *lines, unfinished = (unfinished + chunk).replace(b"\r", b"\n").split(b"\n")
        yield from lines
        if len(unfinished) > _LONGEST_MARKDOWN_LINE:
            yield unfinished
            unfinished = unfinished[-_REACH - len(_WORD) :]
    yield unfinished


def _without_spans(line: bytes) -> bytes:
    """A span runs from one run of backticks to the next run of the same length."""
    import re

    parts = re.split(rb"(`+)", line)
    closer: dict[int, int] = {}
    nearest: dict[bytes, int] = {}
    for index in range(len(parts) - 2, 0, -2):
        if parts[index] in nearest:
            closer[index] = nearest[parts[index]]
        nearest[parts[index]] = index
    kept, index = [], 0
    while index < len(parts):
        kept.append(b"`" if index in closer else parts[index])
        index = closer.get(index, index) + 1
    return b"".join(kept)
