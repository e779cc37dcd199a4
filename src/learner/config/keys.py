"""Every setting: its name, its default, what it means, and how its value is read."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LEVELS = {"D": "Discovering", "J": "Junior", "C": "Competent", "S": "Senior", "E": "Expert"}
STYLES = ("code", "architecture", "fill")
SYNTHESIS_EVERY = {"off": 0, "rare": 8, "normal": 4, "often": 2}
# Every pattern is tried on every edited file, and a cloned repository can bring its own.
LIST_CHARACTERS = 10_000
LARGEST_NUMBER = 1_000_000

# Names from the per-project beta, which spoke French.
_LEVEL_ALIASES = {"intermediaire": "C", "intermédiaire": "C"}
_STYLE_ALIASES = {"archi": "architecture", "trou": "fill"}

RETIRED = (
    "coachCadence",
    "coachWorkMinutes",
    "coachWorkGrowthMinutes",
    "coachWorkMaxMinutes",
    "coachChallengeMinutes",
    "coachIdleCycles",
    "coachLines",
    "coachFiles",
    "coachEveryMinutes",
    "recapEvery",
    "trouBlanks",
    "trackGlobs",
    "language",
)


class Key:
    """`read` returns the clean value, or raises ValueError saying what it expected."""

    __slots__ = ("default", "meaning", "name", "read")

    def __init__(
        self, name: str, default: object, read: Callable[[object], object], meaning: str
    ) -> None:
        self.name = name
        self.default = default
        self.read = read
        self.meaning = meaning


def read_level(value: object) -> str:
    word = str(value).strip().lower()
    for letter, name in LEVELS.items():
        if word in (letter.lower(), name.lower()):
            return letter
    if word in _LEVEL_ALIASES:
        return _LEVEL_ALIASES[word]
    raise ValueError("one of " + ", ".join(f"{k} ({name})" for k, name in LEVELS.items()))


def _flag(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false"):
        raise ValueError("true or false")
    return word == "true"


def _at_least(least: int) -> Callable[[object], int]:
    def read(value: object) -> int:
        digits = str(value).strip().removesuffix(".0")
        if digits.isdecimal() and len(digits) < 10 and least <= int(digits) <= LARGEST_NUMBER:
            return int(digits)
        raise ValueError(f"a whole number from {least} to {LARGEST_NUMBER}")

    return read


def _strings(value: object) -> list[str]:
    entries = [value] if isinstance(value, str) else value
    if not isinstance(entries, list) or not all(isinstance(entry, str) for entry in entries):
        raise ValueError("a list of strings")
    if len(entries) + sum(map(len, entries)) > LIST_CHARACTERS or "\0" in "".join(entries):
        raise ValueError(f"paths of at most {LIST_CHARACTERS} characters in all")
    return [entry for entry in entries if entry.strip()]


def _styles(value: object) -> str | list[str]:
    entries = value if isinstance(value, list) else str(value).split(",")
    words = [str(entry).strip().lower() for entry in entries]
    if words in ([], ["auto"]):
        return "auto"
    styles = list(dict.fromkeys(_STYLE_ALIASES.get(word, word) for word in words))
    if not set(styles) <= set(STYLES):
        raise ValueError("auto, or a list of " + ", ".join(STYLES))
    return styles


def _frequency(value: object) -> str:
    word = str(value).strip().lower()
    if word not in SYNTHESIS_EVERY:
        raise ValueError("one of " + ", ".join(SYNTHESIS_EVERY))
    return word


_ALL = (
    Key("level", None, read_level, "How deep questions go: D, J, C, S or E. None without it."),
    Key("enabled", True, _flag, "Automatic questions and the coach. Never the guardrail."),
    Key("questionStyles", "auto", _styles, "auto, or a list of code, architecture and fill."),
    Key("synthesisFrequency", "normal", _frequency, "off, rare, normal or often: 1 in 8, 4 or 2."),
    Key("blanksPerExercise", 2, _at_least(1), "Holes in a fill exercise."),
    Key("questionGapMinutes", 15, _at_least(0), "Least time between automatic questions."),
    Key("dailyQuestions", 10, _at_least(0), "Most automatic questions in a day."),
    Key("unattended", False, _flag, "Ask even when nobody is there, as under `claude -p`."),
    Key("thinkFirst", False, _flag, "Ask how you would approach a request, before it is built."),
    Key("untrackGlobs", [], _strings, "Files never to ask about."),
    Key("disabledPaths", [], _strings, "Folders whose repositories Learner leaves alone."),
    Key("agentSalvo", True, _flag, "Ask questions while a subagent works."),
    Key("agentSalvoQuestions", 2, _at_least(0), "Questions in a salvo."),
    Key("agentSalvoFill", True, _flag, "End a salvo with the offer of an exercise."),
    Key("coach", False, _flag, "You write and the AI reviews."),
    Key("coachPollSeconds", 30, _at_least(5), "How often the coach looks for changes."),
    Key("coachQuietPolls", 1, _at_least(1), "Looks with no change that make a pause."),
    Key("coachMinLines", 10, _at_least(1), "Smallest change worth a review."),
    Key("coachCooldownMinutes", 3, _at_least(0), "Least time between reviews."),
    Key("coachMaxWaitMinutes", 15, _at_least(0), "Review even without a pause; 0 means never."),
    Key("coachIdleMinutes", 45, _at_least(1), "Idle time after which the coach stops looking."),
    Key("pilotEnabled", False, _flag, "Score how you steer the AI. Set by `learner pilot on`."),
    Key("pilotCadenceDays", 7, _at_least(1), "Days between Pilot's briefs."),
    Key("pilotJudgeIntervalHours", 24, _at_least(1), "Hours between Pilot's scoring runs."),
    Key("pilotNudge", True, _flag, "Remind you of your manoeuvre on a vague prompt."),
)
KEYS = {key.name: key for key in _ALL}
