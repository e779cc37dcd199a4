import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.hosts.claude import transcript
from learner.hosts.claude.transcript import typed_passages
from learner.hosts.transcript_files import ROW_LIMIT
from tests.pilot.conftest import calls, result, typed

HUMAN = {"kind": "human"}
SKILL = "<command-message>{0}</command-message>\n<command-name>/{0}</command-name>\n"


def queued(prompt, **fields):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": "prompt"}
    return {"type": "attachment", "attachment": attachment | fields}


def read(path):
    return [turn for turn in transcript.turns(str(path), lambda _: False) if turn.passages]


@pytest.mark.parametrize(
    ("row", "passages"),
    [
        (typed("fix\n  the\tcart", origin=HUMAN), ["fix the cart"]),
        (typed("from a script", promptSource="sdk"), ["from a script"]),
        (queued("while busy", origin=HUMAN), ["while busy"]),
        (queued([{"type": "text", "text": "with a picture"}]), ["with a picture"]),
        (typed([{"type": "image"}, {"type": "text", "text": "[Image #1] this"}]), ["this"]),
        (typed("<div> is misplaced"), ["<div> is misplaced"]),
        (typed("a <system-reminder>no</system-reminder> b"), ["a", "b"]),
        (typed("<ide_selection>code</ide_selection>why"), ["why"]),
        (typed('a <pasted_content id="1">x</pasted_content> b'), ["a", "b"]),
        (typed('a<pasted_content id="1"></pasted_content>x</pasted_content id="1">b'), ["a", "b"]),
        (typed('a <pasted_content id="1">never closed'), ["a"]),
        (typed(SKILL.format("ship") + "<command-args>no tag</command-args>"), ["no tag"]),
    ],
)
def test_what_the_person_typed_counts(row, passages):
    assert typed_passages(row) == passages


@pytest.mark.parametrize(
    "row",
    [
        result(),
        typed("Stop hook feedback:\nask a question", isMeta=True),
        typed("a skill's body", isMeta=True),
        typed("<task-notification>done</task-notification>"),
        typed("finished", origin={"kind": "task-notification"}),
        typed("wake up", promptSource="system"),
        typed("a summary", isCompactSummary=True),
        typed("a subagent's task", isSidechain=True),
        typed("<bash-input>ls</bash-input>"),
        typed("<bash-stdout>a</bash-stdout>"),
        typed("<local-command-stdout>ok</local-command-stdout>"),
        typed([{"type": "text", "text": "[Request interrupted by user]"}]),
        typed("<command-name>/model</command-name><command-args>big</command-args>"),
        typed(SKILL.format("learner:learner") + "<command-args>quiz</command-args>", origin=HUMAN),
        typed('<pasted_content id="1">only a paste</pasted_content id="1">'),
        queued("finished", commandMode="task-notification"),
        queued("from a peer", origin={"kind": "peer"}),
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "prompt": "x"}},
        {"type": "queue-operation", "content": "repeated by its attachment"},
    ],
)
def test_nothing_else_does(row):
    assert typed_passages(row) == []


def test_torn_unknown_and_overlong_rows_are_skipped(pilot):
    pilot.write(
        b"\xef\xbb\xbf" + json.dumps(typed("first")).encode() + b"\r",
        *(b'{"type":"user","mess', b"", b"\xff\xfe\0", b"[1]", b"[" * 100_000),
        {"type": "from-the-future", "message": {"content": "no"}},
        b" " * ROW_LIMIT + json.dumps(typed("the tail of a long row")).encode(),
        typed("half a pair \ud83d", timestamp="yesterday"),
    )
    passages = [turn.passages for turn in read(pilot.transcript())]
    assert passages == [["first"], ["half a pair \ufffd"]]


def test_a_missing_file_a_folder_and_a_pipe_have_no_turns(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert read(tmp_path / "missing") == read(tmp_path) == read(tmp_path / "pipe") == []


NAMES = "type message content attachment prompt input edits name id cwd timestamp origin text"
WORDS = "user assistant attachment tool_use tool_result queued_command Write MultiEdit / hello"
ANY = st.recursive(
    st.none() | st.integers() | st.sampled_from(WORDS.split()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(NAMES.split()), inner),
    max_leaves=15,
)


@given(ANY)
def test_a_row_of_any_shape_leaves_the_next_one_readable(tmp_path, value):
    block = {"type": "tool_use", "name": "MultiEdit", "id": value, "input": value}
    rows = [value, typed(value), queued(value), typed([block, value]), typed("last")]
    rows.insert(0, calls("Write", content=value, file_path=value, edits=value, command=value))
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert read(path)[-1].passages == ["last"]
