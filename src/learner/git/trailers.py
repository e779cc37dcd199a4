"""Which agent a commit names as its author or co-author."""

from __future__ import annotations

import re

from learner.git.walk import Entry

# Only addresses tell: the names beside them vary, and a person may be called Claude or Devin.
_ADDRESSES = {
    "noreply@anthropic.com": "claude",
    "noreply@openai.com": "codex",
    "codex@openai.com": "codex",
    "cursoragent@cursor.com": "cursor",
}
_GITHUB_ACCOUNTS = {
    "copilot": "copilot",
    "copilot-swe-agent[bot]": "copilot",
    "claude[bot]": "claude",
    "devin-ai-integration[bot]": "devin",
    "factory-droid[bot]": "droid",
}
_AT_GITHUB = re.compile(r"(?:\d+\+)?(.+)@users\.noreply\.github\.com")
# A squash leaves the trailers of its commits in the middle of the message, sometimes indented.
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:[^<\n]*<([^<>\n]+)>", re.IGNORECASE | re.MULTILINE)


def agent_of(commit: Entry) -> str:
    """Empty if it names none."""
    addresses = (commit.address, *_CO_AUTHOR.findall(commit.message))
    return next(filter(None, (_agent_at(address.strip().lower()) for address in addresses)), "")


def _agent_at(address: str) -> str:
    account = _AT_GITHUB.fullmatch(address)
    return _GITHUB_ACCOUNTS.get(account[1], "") if account else _ADDRESSES.get(address, "")
