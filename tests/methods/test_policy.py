import pytest

from tests.methods.skills import COMPILED, faults


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"specVersion": 0.1, "extra": 1, "$schema": "no uri"},
            ["extra", "specVersion", "$schema"],
        ),
        ({"when": [], "unless": "Never."}, ["when", "unless"]),
        ({"when": [f"Case {n}." for n in range(65)]}, ["when"]),
        ({"when": ["", " Padded.", 7, "x" * 2001, "a\x1bb"]}, [f"when[{n}]" for n in range(5)]),
        ({"unless": ["Not  now.", "not now."]}, ["unless[1]"]),
        ({"references": None}, ["references"]),
        (
            {
                "references": [
                    {"path": "references/states.md", "when": [], "note": ""},
                    {"path": "references/states.md", "when": ["Again."]},
                    {"when": ["Nameless."]},
                    "references/Timers.md",
                ]
            },
            [
                "references[0].note",
                "references[0].when",
                "references[1].path",
                "references[2].path",
                "references[3]",
                "references",
            ],
        ),
    ],
)
def test_every_fault_of_a_policy_is_named(sandbox, skill, fields, expected):
    skill.set(**fields)
    assert faults(sandbox, skill.folder) == [("judgment.json", field) for field in expected]


def test_a_policy_at_its_limits_compiles(sandbox, skill):
    skill.set(when=[f"{n:02}".ljust(2000, "é") for n in range(64)])
    for n in range(126):
        (skill.folder / f"references/{n}.md").write_text("Text.\n")
        skill.add_reference(f"references/{n}.md")
    sandbox.run("methods", "compile", skill.folder)
    sandbox.run("methods", "check", skill.folder)
    assert skill.text.read_text().count("### `references/") == 128


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../outside.md", "leaves the skill"),
        ("references/../../outside.md", "leaves the skill"),
        ("/outside.md", "leaves the skill"),
        ("references/link.md", "leaves the skill through a link"),
        ("references\\states.md", "backslash"),
        ("references/a\0.md", "control character"),
        ("./references/states.md", "segment"),
        ("references//states.md", "segment"),
        ("SKILL.md", "not Markdown under references/"),
        ("references/states.txt", "not Markdown under references/"),
        ("references/STATES.md", "does not exist"),
        ("references/" + "x" * 300 + ".md", "does not exist"),
        ("x" * 1025, "1,024 characters"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_path_is_refused(sandbox, skill, path, cause):
    (skill.folder.parent / "outside.md").write_text("Private.\n")
    if path == "references/link.md":
        (skill.folder / path).symlink_to("../../outside.md")
    skill.add_reference(path)
    (fault,) = sandbox.run("methods", "compile", skill.folder, "--json", expect=1).json["faults"]
    assert fault["field"] == "references[2].path"
    assert cause in fault["message"]
    assert skill.text.read_text() == COMPILED


def test_every_reference_needs_an_entry_but_litter_does_not(sandbox, skill):
    (skill.folder / "references/._states.md").write_bytes(b"\0")
    (skill.folder / "references/deep").mkdir()
    (skill.folder / "references/deep/more.md").write_text("More.\n")
    assert sandbox.run("methods", "check", skill.folder, expect=1).out == (
        f"{skill.policy}: references: references/deep/more.md has no entry. "
        "Add one, or remove the file.\n1 fault.\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_policy_saved_on_windows_reads_the_same(sandbox, skill, encoding):
    skill.policy.write_text(skill.policy.read_text(), encoding, newline="\r\n")
    sandbox.run("methods", "check", skill.folder)


@pytest.mark.parametrize(
    "text", ['{"when": [,]}', "[]", "[" * 100_000], ids=["torn", "list", "deep"]
)
def test_a_policy_that_is_no_json_object_is_one_fault(sandbox, skill, text):
    skill.policy.write_text(text)
    assert faults(sandbox, skill.folder) == [("judgment.json", "file")]
