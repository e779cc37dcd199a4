import pytest


@pytest.mark.parametrize(
    ("words", "meant"), [(["stauts"], "status"), (["help"], "--help"), (["course", "mapp"], "map")]
)
def test_a_mistyped_command_gets_a_suggestion(sandbox, words, meant):
    assert f"Did you mean '{meant}'?" in sandbox.run(*words, expect=2).err


def test_a_refusal_is_one_object_too(sandbox):
    refusal = sandbox.run("check", "--json", expect=1).json
    assert refusal["ok"] is False
    assert "not inside a git repository" in refusal["error"]
