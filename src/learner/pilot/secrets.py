"""Masking the secrets that can be told by their look. Every pattern runs in linear time."""

import re

MASK = "[masked]"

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


def mask(text: str) -> str:
    """`text`, which is on one line, with `MASK` for each secret."""
    text = _TOKEN.sub(MASK, _PRIVATE_KEY.sub(MASK, text))
    for pattern in _LABELLED:
        text = pattern.sub(rf"\1{MASK}", text)
    return _LONG_RUN.sub(_if_random, text)


def _if_random(run: re.Match[str]) -> str:
    # A long path or identifier has few digits among its letters, and a key has many.
    return MASK if len(_LETTER_THEN_DIGIT.findall(run[0])) >= 4 else run[0]
