"""Vue, Svelte and Astro files, whose scripts are read as TypeScript."""

import re

ENDINGS = ("vue", "svelte", "astro")
_PART = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<script\b((?:[^>"']++|"[^"]*+"|'[^']*+'){0,100}+)>(.*?)(?:</script|\Z)"""
    rb"|\A(---)(\r?\n.*?\n)---",
    re.S,
)
_SOURCE = re.compile(rb"""\bsrc=(["'][^"'\n]++["'])""")
_HAS_JSX = re.compile(rb"""lang=["'][jt]sx""")


def scripts_in(source: bytes) -> tuple[str, bytes]:
    """The language of a component's scripts, and those scripts, each on the lines where it was."""
    kept, end = [], 0
    for part in _PART.finditer(source):
        group = 4 if part[3] else 2
        if part[group] is None:
            continue
        kept += [b"\n" * source.count(b"\n", end, part.start(group)), b";"]
        kept += [b"import %b;" % path for path in _SOURCE.findall(part[1] or b"")]
        kept.append(part[group])
        end = part.end(group)
    return "tsx" if _HAS_JSX.search(source) else "typescript", b"".join(kept)
