"""`pilot-stamps`: `score=EPOCH`, `brief=EPOCH` and `declined=COUNT`. The last of a name wins."""

from learner.pilot import store


def read() -> dict[str, int]:
    found = {"score": 0, "brief": 0, "declined": 0}
    for line in store.read_lines(store.STAMPS):
        name, value = _split(line)
        if value.isdecimal() and len(value) < 15:
            found[name] = int(value)
    return found


def update(**values: int) -> None:
    """The caller holds `store.lock()`."""
    kept = [line for line in store.read_lines(store.STAMPS) if _split(line)[0] not in values]
    store.write_lines(store.STAMPS, kept + [f"{name}={value}" for name, value in values.items()])


def has_elapsed(stamp: int, seconds: int, now: float) -> bool:
    # A stamp from a clock that was set far ahead must not silence Pilot until that day.
    return abs(now - stamp) >= seconds


def _split(line: str) -> tuple[str, str]:
    name, _, value = line.partition("=")
    return name.strip().lower(), value.strip()
