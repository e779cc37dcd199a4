"""`pilot-devlines`: the lines that the coach saw the developer add, as `SESSION COUNT` rows."""

from learner import files, paths, textfile

_NAME = "pilot-devlines"


def add(session_id: str, lines: int) -> None:
    """Call this only while Pilot is on and the repository is not disabled."""
    if lines >= 0 and session_id.split() == [session_id]:
        with _lock():
            files.append_line(paths.data_file(_NAME), f"{session_id} {lines}".encode())


def total(session_id: str) -> int | None:
    """None when the coach never looked at that session."""
    counts = [count for row in _rows() if (count := _count(row, session_id)) is not None]
    return sum(counts) if counts else None


def drain(session_id: str) -> None:
    """Remove one session's rows, and leave every other."""
    with _lock():
        rows = _rows()
        kept = [row for row in rows if _count(row, session_id) is None]
        if kept != rows:
            text = "".join(f"{row}\n" for row in kept)
            files.write(paths.data_file(_NAME), textfile.encode(text), private=True)


def _rows() -> list[str]:
    return [row for row in (textfile.read_text(paths.data_file(_NAME)) or "").split("\n") if row]


def _count(row: str, session_id: str) -> int | None:
    words = row.split()
    if len(words) == 2 and words[0] == session_id and words[1].isdecimal() and len(words[1]) < 10:
        return int(words[1])
    return None


def _lock() -> files.Lock:
    return files.Lock(paths.data_file(f"{_NAME}.lock"))
