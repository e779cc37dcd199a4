"""What the text of a Bash call gives away. This reads loosely, and runs and expands nothing."""

import os

COMMAND_LIMIT = 1024 * 1024
_MOST_NAMES = 500
_LONGEST_PATH = 1024

_IN_PLACE_EDITORS = ("sed", "gsed", "perl", "ruby", "awk", "gawk")
_WRITERS = frozenset(("tee", "patch", "apply", "ed", "ex", "sd", "sponge"))
_SCRIPT_WRITES = (".write", "write_text", "writeFile", "appendFile", "fileinput", "file=")
_NO_FILE = ("2>&1", ">&2", ">/dev/null", "> /dev/null")
_BULK_SIGNS = ("xargs", "-exec", "$")
_WRAPPERS = (
    "env",
    "command",
    "exec",
    "time",
    "timeout",
    "nice",
    "sudo",
    "if",
    "then",
    "else",
    "do",
    "{",
    "!",
)
_OPERATORS = ";&|()\n"
_NAME_BREAKS = str.maketrans(dict.fromkeys("'\"`<>|&;(),=:{}", " "))
_WORD_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}
_OPENS_REQUEST = (["gh", "pr", "create"], ["glab", "mr", "create"])


def may_write(command: str) -> bool:
    if len(command) > COMMAND_LIMIT or _is_only_learner(command):
        return False
    for harmless in _NO_FILE:
        command = command.replace(harmless, "")
    return (
        ">" in command
        or any(sign in command for sign in _SCRIPT_WRITES)
        or not _WRITERS.isdisjoint(command.split())
        or _edits_in_place(command.split())
    )


def edits_in_bulk(command: str) -> bool:
    """Whether an in-place editor gets its files from `find`, a pipe or a variable."""
    return _edits_in_place(command.split()) and any(sign in command for sign in _BULK_SIGNS)


def only_edits(command: str) -> bool:
    """Whether the command is an in-place editor and nothing else."""
    commands = [words for words in simple_commands(command) if words[0] != "cd"]
    return all(words[0] in _IN_PLACE_EDITORS for words in commands) and not edits_in_bulk(command)


def publishes(command: str) -> bool:
    """Whether it pushes a branch, or opens a pull request."""
    if "push" not in command and "create" not in command:
        return False
    for program, *words in filter(None, map(program_of, simple_commands(command))):
        verbs = [
            w for lead, w in zip(["", *words], words, strict=False) if lead not in ("-c", "-C")
        ]
        verbs = [word for word in verbs if not word.startswith("-")]
        if [program, *verbs[:1]] == ["git", "push"] or [program, *verbs[:2]] in _OPENS_REQUEST:
            return True
    return False


def named_paths(command: str, cwd: str) -> list[str]:
    """The absolute paths of the files that a command may name, whether or not they exist."""
    commands = simple_commands(command)
    folders = [cwd]
    for words in commands:
        if words[0] in ("cd", "pushd") and len(words) > 1 and "\0" not in words[1]:
            folder = os.path.join(folders[-1], os.path.expanduser(words[1]))
            if len(folder) < _LONGEST_PATH:
                folders = [*folders[-3:], folder]
    arguments = [word for words in commands for word in words[1:]]
    # Inside a script or a patch, a name is a quoted string or follows `b/`.
    fragments = [word.removeprefix("b/") for word in command.translate(_NAME_BREAKS).split()]
    quoted = [part for quote in "'\"" for part in command.split(quote)[1::2] if "." in part]
    names = [*arguments, *quoted, *(word for word in fragments if "." in word or "/" in word)]
    plausible = [name for name in dict.fromkeys(names) if _could_be_path(name)]
    return [
        path
        for name in plausible[:_MOST_NAMES]
        for folder in folders
        for path in _expanded(os.path.join(folder, name))
    ]


def simple_commands(command: str) -> list[list[str]]:
    """The words of each command in a list or a pipeline, unquoted, without here-documents."""
    commands: list[list[str]] = [[]]
    delimiters: list[str] = []
    index, awaiting_delimiter = 0, False
    while index < len(command):
        letter = command[index]
        if letter in _OPERATORS:
            commands.append([])
            index += 1
            while letter == "\n" and delimiters:
                index = _after_document(command, index, delimiters.pop(0))
        elif command.startswith("<<", index):
            awaiting_delimiter = not command.startswith("<<<", index)
            index += 3 if command[index + 2 : index + 3] in ("<", "-") else 2
        elif command.startswith((">&", "2>&"), index):
            index = _word(command, command.index("&", index) + 1)[1]
        elif letter in " \t<>" or command.startswith("\\\n", index):
            index += 2 if letter == "\\" else 1
        elif letter == "#":
            index = _found_or_end(command, "\n", index)
        else:
            word, index = _word(command, index)
            (delimiters if awaiting_delimiter else commands[-1]).append(word)
            awaiting_delimiter = False
    return [words for words in commands if words]


def program_of(words: list[str]) -> list[str]:
    """A simple command from its program's bare name on, past assignments and wrappers."""
    for index, word in enumerate(words):
        if not (word in _WRAPPERS or "=" in word or word[:1] in "-0123456789"):
            return [word.rpartition("/")[2], *words[index + 1 :]]
    return []


def words_of(text: str) -> set[str]:
    return set(text.replace("\\n", " ").replace("\\t", " ").translate(_WORD_BREAKS).split())


def _is_only_learner(command: str) -> bool:
    """Its free text may look like a redirection, but what is chained to it is anyone's."""
    return command.startswith("learner ") and all(
        words[0] == "learner" for words in simple_commands(command)
    )


def _word(command: str, index: int) -> tuple[str, int]:
    parts = []
    in_double_quotes = False
    while index < len(command):
        letter = command[index]
        if letter == "\\":
            parts.append(command[index + 1 : index + 2])
            index += 1
        elif letter == '"':
            in_double_quotes = not in_double_quotes
        elif in_double_quotes:
            parts.append(letter)
        elif letter == "'":
            close = _found_or_end(command, "'", index + 1)
            parts.append(command[index + 1 : close])
            index = close
        elif letter in " \t<>" or letter in _OPERATORS:
            break
        else:
            parts.append(letter)
        index += 1
    return "".join(parts), index


def _after_document(command: str, index: int, delimiter: str) -> int:
    while index < len(command):
        end = _found_or_end(command, "\n", index)
        line, index = command[index:end], end + 1
        if line.strip() == delimiter:
            break
    return index


def _found_or_end(text: str, letter: str, start: int) -> int:
    found = text.find(letter, start)
    return len(text) if found < 0 else found


def _edits_in_place(words: list[str]) -> bool:
    has_editor = any(word.rpartition("/")[2] in _IN_PLACE_EDITORS for word in words)
    return has_editor and any(
        word.startswith("--in-place") or (word[:1] == "-" and "i" in word[1:6].partition("-")[0])
        for word in words
    )


def _could_be_path(name: str) -> bool:
    return 0 < len(name) < 250 and name[0] != "-" and name.isprintable() and "$" not in name


def _expanded(path: str) -> list[str]:
    if "*" not in path:
        return [os.path.normpath(path)]
    if path.count("*") > 3 or not os.path.isdir(os.path.dirname(path.partition("*")[0])):
        return []
    import glob

    return glob.glob(path)[:_MOST_NAMES]
