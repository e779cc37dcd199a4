"""Editing settings.json keeps every other byte."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.errors import LearnerError
from learner.hosts.claude import recognition, setup
from learner.hosts.claude.rules import set_rules
from learner.hosts.wiring.hooks import hooks_in, is_ours, program_of, set_hooks
from learner.hosts.wiring.receipt import Receipt
from learner.hosts.wiring.settings import Settings
from tests.install.homes import hook, shell_hook

SPACE = st.sampled_from(["", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    "])
ANY = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**30), 10**30) | st.text('a"\\,]}é😀 ', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("a/*"), inner, max_size=2),
    max_leaves=4,
)
GROUPS = st.lists(
    st.fixed_dictionaries({"hooks": st.lists(st.just(hook("/opt/learner/notify")), max_size=2)}),
    max_size=2,
)
RULES = st.lists(st.sampled_from(["Bash(ls *)", "A", "B"]), max_size=3)
VALUES = st.fixed_dictionaries(
    {},
    optional={
        "hooks": st.dictionaries(st.sampled_from(["Stop", "SessionEnd", "Other"]), GROUPS),
        "env": ANY,
        "permissions": st.fixed_dictionaries({}, optional={"allow": RULES, "ask": RULES}),
    },
)


def spelt(value, draw):
    if not isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=draw(st.booleans()))
    if isinstance(value, list):
        brackets, items = "[]", [spelt(item, draw) for item in value]
    else:
        brackets = "{}"
        items = [f"{json.dumps(k)}{draw(SPACE)}:{spelt(v, draw)}" for k, v in value.items()]
    inside = ",".join(draw(SPACE) + item + draw(SPACE) for item in items) or draw(SPACE)
    return brackets[0] + inside + brackets[1]


def wire(path, hooks, rules, receipt):
    edited = Settings(str(path), receipt.found_empty)
    set_hooks(edited, hooks, recognition.is_shell_edition)
    set_rules(edited, rules, receipt)
    receipt.found_empty = edited.found_empty
    edited.save()
    return edited.changed


@settings(max_examples=200)
@given(VALUES, st.data())
def test_wiring_then_unwiring_gives_back_any_spelling(tmp_path, values, data):
    path, receipt = tmp_path / "settings.json", Receipt()
    original = (data.draw(SPACE) + spelt(values, data.draw) + data.draw(SPACE)).encode()
    path.write_bytes(original)
    hooks, rules = setup.hooks_for("/bin/learner"), {"allow": ["A", "C"], "ask": ["B", "D"]}

    assert wire(path, hooks, rules, receipt)
    wired = json.loads(path.read_bytes())
    assert wired["hooks"]["Stop"] == values.get("hooks", {}).get("Stop", []) + hooks["Stop"]
    assert wired["permissions"]["allow"][-1] == "C"
    assert wired.get("env") == values.get("env")
    assert not wire(path, hooks, rules, receipt)

    wire(path, {}, {}, receipt)
    assert path.read_bytes() == original


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n"), (None, "")])
def test_additions_follow_the_layout_of_the_file(tmp_path, indent, newline):
    path = tmp_path / "settings.json"
    values = {"model": "opus", "hooks": {"Stop": []}, "permissions": {"allow": ["A", "B"]}}
    path.write_bytes(json.dumps(values, indent=indent).replace("\n", newline).encode())
    wire(path, setup.hooks_for("/bin/learner"), {"allow": ["C"], "ask": ["D", "E"]}, Receipt())
    text = path.read_bytes().decode()
    if indent:
        assert text == json.dumps(json.loads(text), indent=indent).replace("\n", newline)
    else:
        assert "\n" not in text


def test_the_last_of_two_keys_is_edited_and_the_first_stays_dead(tmp_path):
    path = tmp_path / "settings.json"
    dead = '{"hooks": {"Stop": [{"hooks": [{"command": "dead"}]}]}, "hooks": '
    path.write_text(dead + json.dumps({"Stop": [{"hooks": [shell_hook("learner-quiz")]}]}) + "}")
    wire(path, {}, {}, Receipt())
    assert path.read_text() == dead + "{}}"


def test_a_change_by_another_program_is_not_overwritten(tmp_path):
    path = tmp_path / "settings.json"
    edited = Settings(str(path))
    edited.add("permissions", "allow", "A")
    path.write_text('{"model": "opus"}')
    with pytest.raises(LearnerError, match="just changed"):
        edited.save()
    assert path.read_text() == '{"model": "opus"}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"a": NaN}', ":2 is not valid JSON"),
        ("[]", "does not hold a JSON object"),
        ('{"a":' + "[" * 101 + "]" * 101 + "}", "more than 100 levels"),
        ('{"a":' + "[" * 100_000, "more than 100 levels"),
        ("{}" + " " * 9_000_000, "over 8 MB"),
    ],
    ids=["NaN", "list", "deep", "bottomless", "large"],
)
def test_unusable_settings_are_refused(tmp_path, text, message):
    (tmp_path / "settings.json").write_text(text)
    with pytest.raises(LearnerError, match=message):
        Settings(str(tmp_path / "settings.json"))


@pytest.mark.parametrize(
    "program", ["/usr/bin/learner", "/home/o'neil x/[a ]/learner", "/exec hook/learner ]x/learner"]
)
def test_every_shipped_hook_is_recognised_at_any_path(program):
    for _, _, entry in hooks_in({"hooks": setup.hooks_for(program)}):
        assert "CLAUDE_PLUGIN_ROOT" not in entry["command"]
        assert is_ours(entry)


def test_the_hooks_of_the_first_release_stay_recognised():
    command = "[ -x /usr/bin/learner ] || exit 0; exec /usr/bin/learner hook Stop"
    assert program_of(hook(command)) == "/usr/bin/learner"


@pytest.mark.parametrize(
    "command",
    [
        "/home/learner/bin/notify hook Stop",
        "/opt/machine-learner hook Stop",
        "[ -x /opt/machine-learner ] || exit 0; exec /opt/machine-learner hook Stop",
        "[ -x /usr/bin/learner ] && /usr/bin/learner status",
        "learner check || say unfinished",
        "sh ~/.claude/hooks/learner-notes.sh",
        "sh /opt/tool/hooks/coach-gate.sh",
        "sh ~/.claude/hooks/learner-quiz.sh.mine",
        "sh ~/.claude/hooks/learner-quiz.sh && say done",
    ],
)
def test_other_peoples_hooks_are_not_claimed(command):
    assert not is_ours(hook(command))
    assert not recognition.is_shell_edition(hook(command))
