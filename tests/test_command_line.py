import pytest

from learner.cli.wrapping import wrap
from tests.support.terminal import Terminal


@pytest.mark.parametrize(
    ("words", "meant"), [(["stauts"], "status"), (["help"], "--help"), (["course", "mapp"], "map")]
)
def test_a_mistyped_command_gets_a_suggestion(sandbox, words, meant):
    assert f"Did you mean '{meant}'?" in sandbox.run(*words, expect=2).err


def test_a_refusal_is_one_object_too(sandbox):
    refusal = sandbox.run("check", "--json", expect=1).json
    assert refusal["ok"] is False
    assert "not inside a git repository" in refusal["error"]


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("sync psuh", "Did you mean 'push'?"),
        ("coach status", "Did you mean `learner coach`?"),
        ("pilot status --json", "Did you mean `learner pilot --json`?"),
        ("fill status", "Did you mean `learner fill list`?"),
        ("fill cart.py --copy", "Did you mean `learner fill cut cart.py --copy`?"),
        ("drill src/cart.py", "Did you mean `learner drill start src/cart.py`?"),
        ("sync everything", "Use one of: pull, push, status, use."),
    ],
)
def test_every_group_says_what_to_type_instead(sandbox, typed, advice):
    assert advice in sandbox.run(*typed.split(), expect=2).err


@pytest.mark.parametrize(
    ("words", "whole"),
    [
        (["fill", "cart.py", "--function", "total"], "`learner fill cut cart.py --function total`"),
        (["sync", "use", "a-folder-that-nobody-has-made-on-this-machine"], "gist's"),
    ],
)
def test_an_error_fits_a_narrow_terminal(sandbox, words, whole):
    with Terminal([sandbox.executable, *words], sandbox.home, sandbox.env, columns=60) as terminal:
        screen = terminal.wait_for("[exit")
    assert whole in screen and max(map(len, screen.splitlines())) <= 60


def test_a_wide_character_takes_two_columns():
    assert wrap("  " + "漢字 " * 6, 22) == ["  漢字 漢字 漢字 漢字", "  漢字 漢字"]
