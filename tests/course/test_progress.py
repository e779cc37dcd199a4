import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import files, textfile
from learner.course import curriculum as curricula
from tests.course.building import PROJECT, curriculum, exercise


def test_next_gives_one_action_for_each_state(course):
    assert course.run("next", "--json").json.items() >= {"action": "analyze", "next": None}.items()
    course.plan(exercise())
    assert course.run("next", "--json").json["action"] == "exercises"


def test_next_follows_the_checkboxes_and_the_code(finished):
    def state():
        answer = finished.run("next", "--json").json
        return answer["action"], answer["done"], answer["total"], answer["next"]

    assert state() == ("start", 0, 2, "1.1:read-tax")
    finished.run("tick", "1.1:read-tax")
    assert state() == ("continue", 1, 2, "1.1:exercise-01")
    assert finished.run("tick", "1.1:exercise-01", "--json").json == {
        "done": 2,
        "total": 2,
        "next": None,
    }
    assert state() == ("quiz", 2, 2, None)
    finished.run("reconcile")
    finished.repo.write("src/till/__init__.py", "\n\n" + PROJECT["src/till/__init__.py"])
    assert state()[0] == "drift"


def test_a_tick_changes_one_byte_and_can_be_undone(finished):
    path = finished / "curriculum.md"
    before = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\xfe no line end"
    path.write_bytes(before)
    finished.run("tick", "1.1:read-tax", cwd=finished.repo / "src")
    assert path.read_bytes() == before.replace(b"[ ] Read", b"[x] Read")
    assert "[x] 1.1:read-tax" in finished.run("status", "--steps").out
    finished.run("tick", "1.1:read-tax", "--undo")
    assert path.read_bytes() == before


def test_a_checkpoint_claims_no_checkbox(finished):
    finished.append("curriculum.md", "\n<!-- step:1.1:why -->\n> Why?\n\n- [ ] Unmarked\n")
    assert "has no checkbox" in finished.run("tick", "1.1:why", expect=1).err
    assert "has no step 1.1:nope" in finished.run("tick", "1.1:nope", expect=1).err
    assert "Did you mean 1.1:read-tax?" in finished.run("tick", "read-tax", expect=1).err


def test_ticks_at_the_same_moment_are_all_kept(course, sandbox):
    course.repo.write("learn/curriculum.md", curriculum(range(1, 7)))
    command = [sandbox.executable, "course", "tick"]
    runs = [
        subprocess.Popen([*command, f"1.1:exercise-0{n}"], cwd=course.repo) for n in range(1, 7)
    ]
    assert [run.wait() for run in runs] == [0] * 6
    assert course.run("status", "--json").json["done"] == 6


@given(
    filler=st.text(st.sampled_from("é😀 \x0c\x85\u2028[]x-\n"), max_size=30),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    bullet=st.sampled_from(["-", "*", "+", "1.", "  -", "> -"]),
    codec=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_box_is_found_however_the_file_was_saved(filler, newline, bullet, codec):
    text = (
        f"a{filler}\n\n~~~\n<!-- step:1:a -->\n- [ ] no\n~~~\n<!-- step:1:a -->\n\n{bullet} [ ] yes"
    )
    text = text.replace("\n", newline)
    parsed = curricula.parse(text.encode(codec))
    [step] = parsed.steps
    ticked = parsed.edited([(step.box, step.box + 1, "x")])
    assert textfile.decode(ticked) == text.replace("[ ] yes", "[x] yes")


@pytest.mark.parametrize("piece", ["[", "[a](", "`", "<!--", "> ", "[\\", "<a ", "[[a]"])
def test_hostile_markdown_is_read_to_its_end(piece):
    parsed = curricula.parse(f"] {piece * 20000}\n\n[a](b)\n".encode())
    assert parsed.links[-1].path == "b"


def test_people_get_a_link_as_its_text_and_json_keeps_it(course):
    step = "Read [a.py:1](../a.py) and `b[0](c)`."
    course.plan(exercise())
    (course / "curriculum.md").write_text(f"<!-- step:0:read -->\n- [ ] {step}\n")
    assert "Read a.py:1 and `b[0](c)`." in course.run("status").out
    assert course.run("status", "--steps", "--json").json["steps"][0]["text"] == step


@pytest.mark.full
def test_a_command_gives_up_on_a_course_that_another_holds(finished):
    before = (finished / "curriculum.md").read_bytes()
    with files.Lock(str(finished.folder)):
        error = finished.run("tick", "1.1:read-tax", expect=1).err
    assert f"has held {finished.folder} for 30 s" in error
    assert (finished / "curriculum.md").read_bytes() == before


def test_a_no_break_space_in_a_heading_is_a_space():
    [section] = curricula.parse("###\xa0Section\xa01.1:\xa0Totals\n".encode()).sections
    assert section.title == "Totals"
