"""The notice that Pilot needs consent to, the places it stays out of, and the secrets it masks."""

import os
import re

from learner.config import layers
from learner.errors import LearnerError
from learner.git import repository

NOTICE = """\
Pilot scores how you steer the AI. While it is on:

- It reads Claude Code's transcript of each session that ends, in every repository and outside \
them, for the messages that you typed and for counts of Claude's edits. It stops reading where \
a conversation enters anything under disabledPaths.
- To be scored, a digest of your messages is sent to the model, in a later session that may be in \
another repository. That digest then stays in Claude Code's own transcript of the later session, \
which Learner cannot erase. Obvious secrets are masked first, but not every secret is obvious.
- It keeps the counts, the scores and a quote of up to 200 characters for each score, on this \
machine only. They are never synced.

`learner pilot off` stops it, and `learner pilot forget --all` removes the quotes."""

_REMEMBERED = 20_000
MASK = "[masked]"

# Every pattern runs in linear time.
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|$)")
_TOKEN = re.compile(
    r"(?<![\w-])(?:"
    r"(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|pypi-)"
    r"[\w-]{12,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|eyJ[\w-]{8,}\.[\w.-]{8,})",
    re.ASCII,
)
_NAME = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|secret)[ _-]?key)"
_DELIMITED = "|".join((re.escape(MASK), '"[^"]{1,200}"', "'[^']{1,200}'"))
# The first group of each is kept, and the rest of the match is the secret.
_LABELLED = (
    re.compile(rf"""({_NAME}["']? ?[:=] ?)(?:{_DELIMITED}|\S+)""", re.I),
    re.compile(rf"({_NAME} (?:is )?)(?=\S{{0,60}}\d)\S{{6,}}", re.I),
    re.compile(r"(\b(?:Bearer|Basic) )(?=\S{0,60}[\d=])[\w.~+/=-]{12,}", re.I),
    re.compile(r"(://[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)"),
)
_LONG_RUN = re.compile(r"[A-Za-z0-9+/_-]{32,}=*")
_LETTER_THEN_DIGIT = re.compile(r"[A-Za-z]\d")


class PrivatePlaces:
    """Call it with an absolute path: it tells whether Pilot must stay out."""

    __slots__ = ("_disabled_paths", "_known")

    def __init__(self) -> None:
        self._disabled_paths = layers.load(None).disabledPaths
        self._known: dict[str, bool] = {}

    def __call__(self, path: str) -> bool:
        if path not in self._known:
            if len(self._known) > _REMEMBERED:
                self._known.clear()
            try:
                self._known[path] = self._decide(path)
            except ValueError:
                # No file has a name with a NUL or half a character in it.
                return False
            except LearnerError:
                return True
        return self._known[path]

    def _decide(self, path: str) -> bool:
        if layers.is_disabled(self._disabled_paths, os.path.realpath(path)):
            return True
        found = repository.find(path)
        if found is None:
            return False
        if path != found.root:
            return self(found.root)
        config = layers.load(found)
        return config.disabled or not config.pilotEnabled


def require_allowed_here() -> None:
    """Refuse to open transcripts while Pilot is off, or from inside a private place."""
    config = layers.load(None)
    if not config.pilotEnabled:
        advice = config.problems[0] if config.unreadable else "`learner pilot on` turns it on."
        raise LearnerError(f"Pilot is off, so it opens no transcript.\n{advice}")
    if PrivatePlaces()(os.getcwd()):
        raise LearnerError(
            f"{os.getcwd()} is under disabledPaths or has Pilot off, so nothing is scored here.\n"
            "Run this in another folder."
        )


def mask(text: str) -> str:
    """`text`, which is on one line, with `MASK` for each secret."""
    text = _TOKEN.sub(MASK, _PRIVATE_KEY.sub(MASK, text))
    for pattern in _LABELLED:
        text = pattern.sub(rf"\1{MASK}", text)
    return _LONG_RUN.sub(_if_random, text)


def _if_random(run: re.Match[str]) -> str:
    # A long path or identifier has few digits among its letters, and a key has many.
    return MASK if len(_LETTER_THEN_DIGIT.findall(run[0])) >= 4 else run[0]
