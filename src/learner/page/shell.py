"""The document around every page: one file that loads nothing, and runs only our own script."""

import base64
import hashlib
import html
from collections.abc import Sequence

import orjson

from learner import bundled
from learner.textfile import storable

THEME_BUTTON = (
    '<button type="button" id="theme" class="icon" aria-label="Dark theme" aria-pressed="false">'
    '<svg viewBox="0 0 20 20" aria-hidden="true"><circle cx="10" cy="10" r="7"/>'
    '<path class="solid" d="M10 3a7 7 0 0 1 0 14z"/></svg></button>'
)


def escape(text: str) -> str:
    """Any text, fit to stand between tags or inside a quoted attribute."""
    return html.escape(storable(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def data_block(name: str, value: object) -> str:
    """Plain data, for a script to read from the element whose id is `name`."""
    # Without a `<`, nothing in the data can end the element.
    text = orjson.dumps(value).decode().replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def document(
    title: str,
    body: str,
    *,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    allowed: Sequence[str] = (),
) -> str:
    """A whole page around the markup `body`, with the named files of web/ inside it.

    The policy admits those files by their hash, so `style` attributes and inline handlers do
    nothing. The scripts share one module scope. `allowed` holds further rules of the policy.
    """
    style = _joined(["base.css", *styles])
    theme = _joined(["theme.js"])
    script = _joined(scripts)
    policy = [
        "default-src 'none'",
        f"style-src {_hash_source(style)}",
        f"script-src {_hash_source(theme)} {_hash_source(script)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        *allowed,
    ]
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{"; ".join(policy)}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="same-origin">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
<script>{theme}</script>
</head>
<body>
{body}
<script type="module">{script}</script>
</body>
</html>
"""


def _joined(names: Sequence[str]) -> str:
    return "\n".join(bundled.text(f"web/{name}") for name in names)


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
