"""Shell `case` patterns: `*` crosses `/`, `?` and `[…]` work, and `**/` may match no folder."""


def matches(pattern: str, path: str) -> bool:
    """Takes time in proportion to the two lengths multiplied, whatever the pattern."""
    # Each bit of `ends` is a length of `path` that the pattern so far can match.
    every = (1 << len(path) + 1) - 1
    ends, index = 1, 0
    while index < len(pattern) and ends:
        letter = pattern[index]
        onward = every & -(ends & -ends)
        if pattern.startswith("**/", index) and pattern[index - 1 : index] in ("", "/"):
            ends |= (onward & _places("/", path)) << 1
            index += 3
        elif letter == "*":
            ends = onward
            index += 1
        else:
            places, index = _single(pattern, index, path)
            ends = (ends & places) << 1
    return bool(ends >> len(path) & 1)


def _single(pattern: str, index: int, path: str) -> tuple[int, int]:
    """Where in `path` the one-letter element at `index` matches, and where the next one starts."""
    letter = pattern[index]
    if letter == "?":
        return (1 << len(path)) - 1, index + 1
    if letter == "\\" and index + 1 < len(pattern):
        return _places(pattern[index + 1], path), index + 2
    if letter == "[":
        negated = pattern[index + 1 : index + 2] in ("!", "^")
        first = index + 1 + negated
        close = pattern.find("]", first + 1)
        if close > 0:
            members = pattern[first:close]
            found = (i for i, other in enumerate(path) if _in_class(other, members) != negated)
            return sum(1 << i for i in found), close + 1
    return _places(letter, path), index + 1


def _places(letter: str, path: str) -> int:
    places, index = 0, path.find(letter)
    while index >= 0:
        places |= 1 << index
        index = path.find(letter, index + 1)
    return places


def _in_class(letter: str, members: str) -> bool:
    index = 0
    while index < len(members):
        is_range = members[index + 1 : index + 2] == "-" and index + 2 < len(members)
        if members[index] <= letter <= members[index + 2 * is_range]:
            return True
        index += 3 if is_range else 1
    return False
