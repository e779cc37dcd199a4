"""A hook exits 0 whatever it is given."""

import json

import pytest

from learner.errors import LOG_LIMIT
from learner.hook.dispatch import EVENTS
from tests.support import ROOT

ODD_FIELDS = {"session_id": "s", "cwd": 7, "tool_name": "Edit", "tool_input": [], "prompt": {}}


@pytest.mark.parametrize("event", [*EVENTS, "NoSuchEvent", "--bogus"])
def test_odd_payloads_get_silence(sandbox, event):
    for payload in ("", "[]", "{}", json.dumps(ODD_FIELDS)):
        result = sandbox.run("hook", event, stdin=payload)
        assert (result.out, result.err, sandbox.failures()) == ("", "", "")


def test_a_failure_is_logged_in_a_file_that_stays_small(sandbox):
    sandbox.data.mkdir()
    (sandbox.data / "failures.log").write_text("an old failure\n" * LOG_LIMIT)
    result = sandbox.run("hook", "Stop", stdin="{not json")
    assert (result.out, result.err) == ("", "")
    assert "hook Stop: JSONDecodeError" in sandbox.failures()
    assert len(sandbox.failures()) < LOG_LIMIT


def test_a_string_cut_inside_a_surrogate_pair_does_not_silence_the_guardrail(sandbox):
    repo = sandbox.repo()
    repo.write("a.py", "# LEARNER-TODO\n")
    assert sandbox.hook("Stop", repo, last_assistant_message="\ud83d")["decision"] == "block"


def test_the_wiring_has_every_event_and_no_other():
    assert json.loads((ROOT / "hooks/hooks.json").read_text())["hooks"].keys() == set(EVENTS)
