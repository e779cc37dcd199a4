from learner.record import open_questions
from learner.session.state import Session


def test_session_end_abandons_only_its_own_open_questions(record, sandbox):
    answered, waiting = record.ask(session="s1"), record.ask("--kind", "salvo", session="s1")
    elsewhere = record.ask(session="s2")
    record.answer(answered, "ok")
    assert open_questions.kinds(Session("s1")) == {waiting: "salvo"}

    for _ in range(2):
        sandbox.hook("SessionEnd", record.repo, "s1")

    assert [(e["id"], e["session"]) for e in record.events("abandoned")] == [(waiting, "s1")]
    assert open_questions.ids(Session("s1")) == []
    assert open_questions.ids(Session("s2")) == [elsewhere]


def test_an_exercise_that_outlives_its_session_can_be_answered_once(record, sandbox):
    question = record.ask("--kind", "fill", session="s1")
    sandbox.hook("SessionEnd", record.repo, "s1")
    record.answer(question, "ok")
    record.answer(question, "ok", expect=1)
    assert record.status()["answered"] == 1
    assert not (sandbox.data / "sessions/s1").exists()
