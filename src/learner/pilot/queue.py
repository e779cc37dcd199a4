"""`pilot-queue`: one line of counts for each session that waits to be scored."""

from learner.pilot import store

# The fields of a line, in order. `repo` and `jsonl` may hold spaces, and any count may be `-`.
FIELDS = (
    *("sid", "date", "repo", "dur_min", "prompts", "pw_med", "pw_min", "burst", "tools"),
    *("cl_writes", "cl_lines", "dev_lines", "est", "coach", "jsonl"),
)

Entry = dict[str, str]


def entries() -> dict[str, Entry]:
    """The waiting sessions by id, oldest first."""
    parsed = map(_parse, store.read_lines(store.QUEUE))
    return {entry["sid"]: entry for entry in parsed if entry}


def is_empty() -> bool:
    return not any(map(_parse, store.read_lines(store.QUEUE)))


def count(entry: Entry, name: str) -> int | None:
    value = entry.get(name, "")
    return int(value) if value.isdecimal() and len(value) < 15 else None


def put(entry: Entry) -> None:
    """Add a session, or replace its earlier line. The caller holds `store.lock()`."""
    line = " ".join(f"{name}={entry[name]}" for name in FIELDS)
    store.write_lines(store.QUEUE, [*_lines_but(entry["sid"]), line])


def remove(session_id: str) -> None:
    """The caller holds `store.lock()`."""
    store.write_lines(store.QUEUE, _lines_but(session_id))


def _lines_but(session_id: str) -> list[str]:
    lines = store.read_lines(store.QUEUE)
    return [line for line in lines if _parse(line).get("sid") != session_id]


def _parse(line: str) -> Entry:
    head, has_path, path = line.strip().partition(" jsonl=")
    words: dict[str, list[str]] = {}
    current: list[str] = []
    for word in head.split(" "):
        name, equals, value = word.partition("=")
        if equals and name.isidentifier():
            current = words[name] = [value]
        else:
            current.append(word)
    entry = {name: " ".join(parts).strip() for name, parts in words.items()}
    whole = has_path and entry.get("sid") and entry.get("date")
    return {"repo": "-", **entry, "jsonl": path} if whole else {}
