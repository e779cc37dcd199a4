"""Every `learner …` line in a skill or a doc names a real command and real options."""

import re
import runpy
import shlex

import click
import pytest

from learner.cli.root import learner
from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("skills/**/*.md")])
FENCE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
NAME = r"learner(?:-install|-uninstall)? "


def command_lines(text):
    for block in FENCE.findall(text):
        yield from re.findall(rf"^ *(?:\$ )?({NAME}.*)", block.replace("\\\n", " "), re.MULTILINE)
    yield from re.findall(rf"`({NAME}[^`]*)`", FENCE.sub("", text))


def fault_in(line):
    line = re.sub(r"^learner-", "learner ", re.split(r" (?:<<|[>|&#;]+ )", line)[0])
    words = shlex.split(line.replace("\\|", "|"))[1:]
    commands = [learner]
    while words and re.fullmatch(r"[a-z|]+", words[0]) and isinstance(commands[0], click.Group):
        names = words.pop(0).split("|")
        commands = [commands[0].get_command(click.Context(commands[0]), name) for name in names]
        if None in commands:
            return f"no such command in {names}"
    known = {"--help", "-h"} | {
        option for c in commands for p in c.params for option in (*p.opts, *p.secondary_opts)
    }
    used = {
        m for word in words if " " not in word for m in re.findall(r"(?<![\w-])--[a-z-]+", word)
    }
    return f"no such option: {used - known}" if used - known else None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_commands_and_links_of_a_page_are_real(page):
    text = page.read_text()
    assert {line: fault for line in command_lines(text) if (fault := fault_in(line))} == {}
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", text))
    links = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "line", ["learner quizz", "learner quiz brief --bass main", "learner fill cut|paste"]
)
def test_a_wrong_line_is_caught(line):
    assert [fault_in(found) is not None for found in command_lines(f"Run `{line}`.")] == [True]


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "scripts/reference.py"))["page"]()
    assert (ROOT / "docs/reference.md").read_text() == written, "run scripts/reference.py"
