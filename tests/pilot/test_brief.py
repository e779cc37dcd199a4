import json

import pytest

from learner.pilot.triggers import is_vague
from tests.pilot.conftest import typed


def offered(pilot, now="2026-03-02T12:00:00Z", source="startup", **env):
    reply = pilot.sandbox.hook(
        "SessionStart", pilot.repo, source=source, env={"LEARNER_NOW": now} | env
    )
    context = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    return [name for name in ("score", "brief") if f"`pilot {name}`" in context]


def nudge(pilot, session, prompt="fix it", **env):
    reply = pilot.sandbox.hook("UserPromptSubmit", pilot.repo, session, env, prompt=prompt)
    return reply.get("systemMessage")


def test_scoring_is_offered_at_an_attended_start_once_the_interval_has_passed(pilot):
    assert offered(pilot) == []
    pilot.end(typed("hello"))
    pilot.end(typed("hello"), session="s2")
    assert offered(pilot) == offered(pilot, source="resume") == ["score"]
    assert offered(pilot, source="compact") == []
    assert offered(pilot, CLAUDE_CODE_SESSION_ATTENDED="0") == []
    pilot.submit()
    assert offered(pilot, "2026-03-03T11:59:00Z") == []
    assert offered(pilot, "2026-03-03T12:00:00Z") == ["score"]


@pytest.mark.parametrize("host", ["codex", "copilot", "pi"])
def test_no_other_agent_is_asked_to_read_the_digests(pilot, host):
    pilot.end(typed("hello"))
    pilot.sandbox.run("config", "unattended=true")
    payload = json.dumps({"session_id": "o1", "cwd": str(pilot.repo.root), "source": "startup"})
    said = pilot.sandbox.run("hook", "SessionStart", "--host", host, cwd=pilot.repo, stdin=payload)
    assert "pilot" not in said.out.lower() and (pilot.sandbox.data / "sessions/o1").exists()
    assert offered(pilot) == ["score"]


def test_the_brief_waits_for_scoring_its_cadence_and_two_deferrals(pilot):
    pilot.open_fixture()
    assert offered(pilot, "2026-03-04") == ["score"]
    assert offered(pilot) == ["brief"]
    pilot.run("brief", "--defer")
    assert offered(pilot) == ["brief"]
    pilot.run("brief", "--defer")
    assert offered(pilot) == []
    facts = pilot.run("brief", "--json").json
    assert (facts["focus"], facts["focus_scores"]) == ("contradiction", [0, 1, 2, 2])
    assert [quote["text"] for quote in facts["quotes"]] == ["no, a float loses pennies"]
    pilot.run("score")
    assert (offered(pilot, "2026-03-09"), offered(pilot, "2026-03-10")) == ([], ["brief"])


def test_there_is_no_brief_without_scores(pilot):
    assert "No brief yet" in pilot.run("brief").out


def test_only_one_manoeuvre_is_live(pilot):
    pilot.run("manoeuvre", "--settle", "held", expect=1)
    pilot.run("manoeuvre", "writing", "x", "--until", "2026-03-01", expect=1)
    pilot.run("manoeuvre", "writing", "x" * 201, expect=1)
    pilot.run("manoeuvre", "writing", expect=2)
    pilot.run("manoeuvre", "direction", "say a | b\n- live: no")
    assert "live already" in pilot.run("manoeuvre", "writing", "type it", expect=1).err
    pilot.run("manoeuvre", "--settle", "partly")
    pilot.run("manoeuvre", "writing", "type it", "--until", "2026-04-01")
    assert pilot.file("pilot.md") == (
        "## Manoeuvres\n"
        "- settled: direction | say a | b - live: no | until 2026-03-16 | verdict: partly\n"
        "- live: writing | type it | until 2026-04-01\n"
    )
    assert nudge(pilot, "s1") is None


def test_the_nudge_comes_once_a_session_while_a_direction_manoeuvre_lasts(pilot):
    pilot.open_fixture()
    assert nudge(pilot, "s1", "why does it fail") is None
    assert "name the result | and one limit" in nudge(pilot, "s1", LEARNER_NOW="2026-03-16")
    assert nudge(pilot, "s1") is None
    assert nudge(pilot, "s2", LEARNER_NOW="2026-03-17") is None
    pilot.sandbox.configure(pilotNudge=False)
    assert nudge(pilot, "s2") is None


@pytest.mark.parametrize("prompt", ["fix it", "a b c d e f g", "however you like"])
def test_vague_prompts(prompt):
    assert is_vague(prompt)


@pytest.mark.parametrize(
    "prompt", ["", "a b c d e f g h", "ok?", "fix `a`", "/learner", "What's up", "<task> done"]
)
def test_other_prompts(prompt):
    assert not is_vague(prompt)
