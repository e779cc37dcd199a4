"""Code blocks must parse, and a citation must hold the symbol that it names."""

import pytest

from learner.course import claims, folder
from tests.course.building import Course, curriculum, exercise, manifest

FLAG = """// Package flag reads flags.
package flag

type FlagSet struct{ parsed bool }

// Parse reads the arguments.
func (f *FlagSet) Parse(arguments []string) error {
\tf.parsed = true
\tswitch len(arguments) {
\tcase 0:
\t\treturn nil
\t}
\treturn nil
}

func Parse() {}
"""


@pytest.fixture
def reading(sandbox):
    course = Course(sandbox, sandbox.repo({"flag.go": FLAG}))
    course.run("init", "--reading", "--depth", "light")
    text = curriculum([1]).replace("[__init__.py:4-5](src/till/__init__.py)", "[it](../flag.go)")
    course.repo.write("learn/curriculum.md", text)
    course.repo.write("learn/internals/exercise-plan.md", manifest([1], "inline"))
    return course


@pytest.fixture
def found(reading, monkeypatch):
    def check(text):
        reading.append("curriculum.md", f"\n{text}\n")
        return [failure.check for failure in claims.check(folder.locate())]

    monkeypatch.chdir(reading.repo)
    return check


@pytest.mark.parametrize(
    ("language", "code", "parses"),
    [
        ("go", 'fs := NewFlagSet("a")\nif err := fs.Parse(nil); err != nil {\n\t...\n}', True),
        ("go", "func (f *FlagSet) Parse(arguments []string) error", True),
        ("go", "case 0:\n\treturn nil\n}\nreturn nil", True),
        ("go", "func main( {\n\tx := := 1", False),
        ("golang", "def f(x): return x", False),
        ("ts", "get(path: string, handler: Handler): Hono", True),
        ("ts", "const app = new Hono()\napp.get('/', (c) => { ... })", True),
        ("typescript", "const = 3 +;", False),
        ("java", "public int size() { return n; }", True),
        ("java", "list.add(1);\nlist.size()", True),
        ("java", "int x = = 1;", False),
        ("rust", "let v = Version::parse(text)?;\nv.major", True),
        ("rs", "let = fn;", False),
        ("python", "%time f()\ndef lend(title: str) -> Loan", True),
        ("python", ">>> f()\n<no code>", True),
        ("python", "def f(:\n    return", False),
        ("text", "func main( {", True),
    ],
)
def test_a_block_parses_as_a_part_of_a_program(found, language, code, parses):
    assert found(f"```{language}\n{code}\n```") == ([] if parses else ["code"])


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("[`FlagSet.Parse`](../flag.go#L1-L4)", False),
        ("[FlagSet.Parse, flag.go:1-4](../flag.go)", False),
        ("Read `FlagSet.Parse` in [flag.go:1-4](../flag.go).", False),
        ("Read [flag.go:1-4](../flag.go) (`FlagSet.Parse`).", False),
        ("Read [flag.go:1-4](../flag.go): `FlagSet.Parse()` starts here.", False),
        ("[`NoSuchThing`](../flag.go#L1-L4)", False),
        ("[`FlagSet.Parse`](../flag.go#L16)", False),
        ("[`FlagSet.Parse`](../flag.go#L7-L14)", True),
        ("Read `FlagSet.Parse` in [flag.go:9-11](../flag.go).", True),
        ("Read `FlagSet` in [`flag.go:4`](../flag.go).", True),
        ("Read [flag.go:1-4](../flag.go), which `FlagSet.Parse` rests on.", True),
        ("[here](../flag.go#L1-L4), in [`flag.go`](../flag.go#L2)", True),
    ],
)
def test_a_citation_holds_what_it_names(found, text, holds):
    assert found(text) == ([] if holds else ["citation"])


def test_a_reading_course_is_called_unproven(reading):
    spec = {key: exercise()[key] for key in ("number", "title", "goal", "exercise_type")}
    reading.scaffold(spec | {"scaffold_code": "Parse()"})
    reading.run("insert")
    said = reading.run("reconcile").out
    assert "none of it was run" in said and "every check passes" not in said
    assert "Unproven, only read:\n  Exercise 1, Add the tax (inline)" in said
