"""All of a control's wrong answers in one version of the file, which is then compiled only once."""

from __future__ import annotations

from typing import NamedTuple

from learner import textfile
from learner.syntax import parsing
from learner.syntax.functions import Function, functions_in
from learner.syntax.languages import language_of

_VARIABLE = "LEARNER_WRONG_ANSWER"


class Switch(NamedTuple):
    """`file` behaves as the original, or as the one of `versions` that the environment names."""

    file: bytes
    versions: list[bytes]

    def command_for(self, version: bytes, command: str) -> str:
        return f"export {_VARIABLE}={self.versions.index(version) + 1}; {command}"


def between(file: str, function: str, original: bytes, versions: list[bytes]) -> Switch | None:
    """None unless the language can do it, and each version differs in that function's body."""
    language = language_of(file)
    if not (language and language.switched and versions):
        return None
    texts = [textfile.as_utf8(each) for each in (original, *versions)]
    found = [each for text in texts if (each := _only(file, function, text))]
    if len(found) < len(texts):
        return None
    bodies = [parsing.bytes_of(each.body, text) for each, text in zip(found, texts, strict=True)]
    if bodies[0] in bodies[1:]:
        return None
    before, after = texts[0][: found[0].body.start_byte], texts[0][found[0].body.end_byte :]
    return Switch(language.switched(before, bodies, after, _VARIABLE), versions)


def _only(file: str, name: str, text: bytes) -> Function | None:
    found = [each for each in functions_in(file, text) if each.name == name]
    return found[0] if len(found) == 1 else None
