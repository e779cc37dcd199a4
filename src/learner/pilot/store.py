"""Pilot's files in `$CFG/learner/`, and the locks around them."""

import os

from learner import files, paths, textfile

QUEUE = "pilot-queue"
LOGBOOK = "pilot.md"
EVIDENCE = "pilot-evidence.md"
STAMPS = "pilot-stamps"
SPANS = "pilot-spans.json"
_COUNTING = "pilot-counting.lock"


def read_lines(name: str) -> list[str]:
    return lines_at(paths.data_file(name))


def write_lines(name: str, lines: list[str]) -> None:
    rewrite(paths.data_file(name), lines)


def lines_at(path: str) -> list[str]:
    text = textfile.read_text(path)
    return text.removesuffix("\n").split("\n") if text else []


def rewrite(path: str, lines: list[str]) -> None:
    """Replace a file's lines, keeping its encoding and its line ends."""
    before = files.read(path) or b""
    newline = textfile.newline_of(textfile.decode(before))
    text = "".join(line + newline for line in lines)
    files.write(path, textfile.encode(text, like=before), private=True)


def lock() -> files.Lock:
    """Hold this from reading any of the files to writing it."""
    return files.Lock(paths.data_file("pilot.lock"))


def announce_counting() -> None:
    """Make `await_counting` wait until this process, and any that it forks, has exited."""
    files.Lock(paths.data_file(_COUNTING), shared=True).__enter__()


def await_counting() -> None:
    """Let sessions that have just ended reach the queue."""
    if os.path.exists(paths.data_file(_COUNTING)):
        with files.Lock(paths.data_file(_COUNTING), wait=120):
            return


def read_stamps() -> dict[str, int]:
    """The lines `score=EPOCH`, `brief=EPOCH` and `declined=COUNT`. The last of a name wins."""
    found = {"score": 0, "brief": 0, "declined": 0}
    for line in read_lines(STAMPS):
        name, value = _split_stamp(line)
        if value.isdecimal() and len(value) < 15:
            found[name] = int(value)
    return found


def stamp(**values: int) -> None:
    """The caller holds `store.lock()`."""
    kept = [line for line in read_lines(STAMPS) if _split_stamp(line)[0] not in values]
    write_lines(STAMPS, kept + [f"{name}={value}" for name, value in values.items()])


def has_elapsed(stamp: int, seconds: int, now: float) -> bool:
    # A stamp from a clock that was set far ahead must not silence Pilot until that day.
    return abs(now - stamp) >= seconds


def _split_stamp(line: str) -> tuple[str, str]:
    name, _, value = line.partition("=")
    return name.strip().lower(), value.strip()
