import json
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.methods.compiler import compiled, dictionary_order
from learner.methods.document import SkillText
from learner.methods.folder import Faults
from learner.methods.policy import Policy
from tests.methods.skills import COMPILED, HEAD, SECTION, TAIL, Skill, faults, replace
from tests.support.pi import NODE
from tests.support.sandbox import snapshot

STALE = "## Context Directions\n\nOld words.\n\n"
FENCED = "````md\n```\n## Context Directions\n```\n## Core Question\n````\n\n~~~\n## Other\n~~~\n\n"


def test_a_policy_of_format_0_1_opens_and_is_left_alone(sandbox, skill):
    before = skill.text.stat().st_ino
    assert sandbox.run("methods", "check", skill.folder).out.startswith("No faults in 1 method")
    assert sandbox.run("methods", "compile", skill.folder, "--json").json["changed"] == []
    assert skill.text.stat().st_ino == before


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(lambda text: text.encode(), id="plain"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r").encode(), id="cr"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: text.encode() + b"caf\xe9  \r\n\x0c\xe2\x80\xa8end", id="stray"),
        pytest.param(lambda text: text.replace("Who may", FENCED + "Who").encode(), id="fences"),
        pytest.param(lambda text: (text + FENCED).encode(), id="fences-after"),
        pytest.param(
            lambda text: text.replace("t Directions", "t directions ").encode(), id="case"
        ),
        pytest.param(lambda text: text.replace("## Steps", "# End\n## Steps").encode(), id="h1"),
        pytest.param(lambda text: text.replace("## Steps", "Steps\n---").encode(), id="underlined"),
        pytest.param(
            lambda text: text.replace("name:", "## Context Directions\nname:").encode(), id="yaml"
        ),
    ],
)
def test_only_the_section_changes(sandbox, skill, saved):
    skill.text.write_bytes(saved(HEAD + STALE + TAIL))
    assert faults(sandbox, skill.folder) == [("SKILL.md", "Context Directions")]
    assert sandbox.run("methods", "compile", skill.folder).out == f"Wrote {skill.text}\n"
    assert skill.text.read_bytes() == saved(COMPILED)
    sandbox.run("methods", "check", skill.folder)


def test_a_fenced_heading_does_not_end_the_section(sandbox, skill):
    skill.text.write_text(HEAD + STALE + FENCED + TAIL)
    sandbox.run("methods", "compile", skill.folder)
    assert skill.text.read_text() == COMPILED


def test_the_heading_may_be_the_last_line(sandbox, skill):
    skill.text.write_text(HEAD + TAIL + "## Context Directions")
    sandbox.run("methods", "compile", skill.folder)
    assert skill.text.read_text() == HEAD + TAIL + SECTION.removesuffix("\n")


@pytest.mark.parametrize(
    ("text", "field"),
    [
        pytest.param(HEAD + TAIL, "Context Directions", id="missing"),
        pytest.param(COMPILED.replace("## Core Q", "Core Q"), "Core Question", id="no-question"),
        pytest.param(HEAD + STALE + TAIL + STALE, "Context Directions", id="twice"),
        pytest.param(HEAD.replace("## C", STALE + "## C") + TAIL, "Context Directions", id="early"),
        pytest.param(HEAD + STALE + "```\n" + TAIL, "Context Directions", id="open-fence"),
        pytest.param(HEAD + STALE + "<!--\n" + TAIL, "Context Directions", id="open-comment"),
        pytest.param(HEAD + STALE + "  " + TAIL, "Context Directions", id="indented"),
        pytest.param(HEAD + SECTION + "  " + TAIL, "Context Directions", id="inside-a-list"),
        pytest.param(COMPILED + "x" * 2**20, "file", id="huge"),
        pytest.param(COMPILED + "\n" * 20_000, "file", id="long"),
    ],
)
def test_a_file_without_a_clear_section_is_left_untouched(sandbox, skill, text, field):
    skill.text.write_text(text)
    assert faults(sandbox, skill.folder, "compile") == [("SKILL.md", field)]
    assert skill.text.read_text() == text


def test_the_order_of_a_policy_does_not_matter(sandbox, skill):
    policy = json.loads(skill.policy.read_text())
    skill.set(when=policy["when"][::-1], references=policy["references"][::-1])
    sandbox.run("methods", "check", skill.folder)


def test_a_faulty_method_does_not_hold_up_the_others(sandbox, skill):
    broken = Skill(shutil.copytree(skill.folder, skill.folder.with_name("broken")))
    broken.set(specVersion="0.2", when=["Something newer."])
    before = snapshot(broken.folder)
    replace(skill.text, "a drill", "a rest")
    assert faults(sandbox, skill.folder.parent, "compile") == [("judgment.json", "specVersion")]
    assert skill.text.read_text() == COMPILED
    assert snapshot(broken.folder) == before


def test_nothing_is_written_through_a_link_that_leaves_the_skill(sandbox, skill):
    outside = sandbox.home / "notes.md"
    outside.write_text(HEAD + STALE + TAIL)
    skill.text.unlink()
    skill.text.symlink_to(outside)
    assert faults(sandbox, skill.folder, "compile") == [("SKILL.md", "file")]
    assert outside.read_text() == HEAD + STALE + TAIL


MARKDOWN = st.sampled_from(
    ["## A", "```", "~~~", "<!--", "---", "- a", "> b", "text", "# B", "<p>"]
)


@given(st.lists(MARKDOWN, min_size=1), st.lists(MARKDOWN), st.sampled_from(["\n", "\r\n"]))
def test_compiling_is_idempotent_whatever_the_markdown(statements, rest, newline):
    policy = Policy(statements, statements, {"references/a.md": statements})
    head, tail = (part.replace("\n", newline).encode() for part in (HEAD, TAIL + "\n".join(rest)))
    once = compiled(SkillText("SKILL.md", head + STALE.encode() + tail), policy, Faults())
    assert once.startswith(head) and once.endswith(tail)
    assert compiled(SkillText("SKILL.md", once), policy, Faults()) == once


def test_statements_sort_as_unicode_collation_does():
    words = [
        "Zebra",
        "apple",
        "Apple",
        "éclair",
        "eclair",
        "Eclairs",
        "a b",
        "ab",
        "A c",
        "10",
        "9",
    ]
    words += [f"a{chr(code)}z" for code in range(32, 127)]
    script = "console.log(JSON.stringify(process.argv.slice(1).sort(Intl.Collator('en').compare)))"
    expected = json.loads(subprocess.check_output([NODE, "-e", script, *words], timeout=60))
    assert sorted(words, key=dictionary_order) == expected
