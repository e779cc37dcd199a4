"""What the commands print in a terminal of 80 columns."""

import pytest

from tests.course.building import PROJECT
from tests.support.terminal import Terminal

LONG = "and say why a price is kept in whole cents, and not in a floating-point number of euros"


@pytest.mark.parametrize(
    ("command", "whole"),
    [
        ("status", "floating-point"),
        ("map", "src/till/a_module_with_a_rather_long_name_0.py"),
        ("drift", "moved   src/till/__init__.py:4-5 → 7-8\n        cited in learn/curriculum.md"),
        ("reconcile", "is dead"),
    ],
)
def test_lines_break_between_words(finished, sandbox, command, whole):
    finished.run("html")
    finished.edit("curriculum.md", "(src/till/__init__.py)", f"(src/till/__init__.py) {LONG}")
    finished.append("curriculum.md", "\n[Notes](notebooks/notes-that-nobody-has-written.md)\n")
    names = [f"a_module_with_a_rather_long_name_{number}" for number in range(3)]
    imports = "".join(f"import till.{name}\n" for name in names)
    finished.repo.write("src/till/__init__.py", imports + PROJECT["src/till/__init__.py"])
    for name in names:
        finished.repo.write(f"src/till/{name}.py", "def work(): ...\n")
    words = [sandbox.executable, "course", command]
    with Terminal(words, finished.repo, sandbox.env, columns=80) as terminal:
        screen = terminal.wait_for("[exit")
    assert whole in screen
    assert max(len(line.rstrip()) for line in screen.splitlines()) <= 80
