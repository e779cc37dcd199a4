"""What a cut takes, what it leaves, and what it writes in the hole."""

import ast
import subprocess

import pytest

from learner.cuts import marker
from learner.errors import LearnerError
from learner.fill import hints, holes
from learner.syntax import comments, languages, parsing
from tests.exercise.samples import CART, PROGRAMS
from tests.support import OUTER_ENV

TOOLCHAINS = {
    "a.py": "python3 a.py",
    "a.js": "node a.js",
    "a.go": "go vet a.go",
    "a.rs": "rustc --emit=metadata a.rs",
    "A.java": "javac A.java",
    "a.c": "gcc -c a.c",
    "a.cpp": "g++ -c a.cpp",
    "a.rb": "ruby a.rb",
}


def taken(file, source, count=9, **choices):
    cut = holes.cut(file, source.encode(), count=count, **choices)
    return [hole.answer_in(source.encode()) for hole in cut.holes]


@pytest.mark.parametrize("file", PROGRAMS)
def test_only_the_logic_goes_and_the_file_still_parses(file):
    assert taken(file, PROGRAMS[file], function="total") == ["n > 2", "sum + n"]
    data = holes.cut(file, PROGRAMS[file].encode(), count=2, function="total").data
    assert not parsing.parse(languages.language_of(file), data).root_node.has_error
    assert (
        f"{comments.comment_of(file).leader} LEARNER-TODO: write the condition\n" in data.decode()
    )


@pytest.mark.parametrize("file", TOOLCHAINS)
def test_a_placeholder_fails_loudly(file, tmp_path):
    def build(data):
        (tmp_path / file).write_bytes(data)
        command = TOOLCHAINS[file].split()
        return subprocess.run(command, cwd=tmp_path, env=OUTER_ENV, capture_output=True)

    assert build(PROGRAMS[file].encode()).returncode == 0
    broken = build(holes.cut(file, PROGRAMS[file].encode(), count=1, function="total").data)
    assert broken.returncode != 0
    assert b"LEARNER_HOLE_1" in broken.stdout + broken.stderr


@pytest.mark.parametrize(
    ("file", "source", "step", "filler"),
    [
        ("a.py", "def f(n):\n  while True:\n    n -= 1\n", "n -= 1", "LEARNER_HOLE_1\n"),
        ("a.c", "void f() {\n for (;; i++) {}\n}", "i++", "; LEARNER_HOLE_1)"),
        ("A.java", "class A { void f() {\n for (;; i++) {}\n} }", "i++", "LEARNER_HOLE_1())"),
        ("a.go", "package a\nfunc f() {\n for {\n  i += 2\n }\n}\n", "i += 2", "HOLE_1()\n"),
        ("a.kt", "fun f() {\n while (true) {\n  i++\n }\n}\n", "i++", "HOLE_1()\n"),
    ],
)
def test_a_loop_step_becomes_a_statement(file, source, step, filler):
    assert taken(file, source, 1) == [step]
    assert filler in holes.cut(file, source.encode(), count=1).data.decode()


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", "def f():\n  'Doc.'\n  import os\n  self._logger.info(a + 1)\n"),
        ("a.py", "def f():\n  if verbose and a:\n    print(a + 1)\n  x = __import__('os')\n"),
        ("a.py", "def f():\n  log = logging.getLogger('a')\n  logging.getLogger('a').info(b)\n"),
        ("a.js", "function f() {\n const a = require('a').b\n console.error(a + 1)\n}"),
        ("a.go", 'package a\nfunc f() {\n slog.Info("a", b+1)\n fmt.Printf("a")\n}\n'),
        ("a.rs", 'fn f() {\n use a::b;\n tracing::info!("a");\n debug!("{}", a + 1)\n}'),
        ("A.java", 'class A { void f() {\n LOG.warn("a" + b);\n} }'),
        ("a.rb", "def f\n  require 'set'\n  Rails.logger.info a + 1\nend\n"),
    ],
)
def test_imports_logging_and_docstrings_are_never_cut(file, source):
    with pytest.raises(LearnerError, match="worth cutting"):
        taken(file, source, function="f")
    with pytest.raises(LearnerError, match="an import, logging or a docstring"):
        taken(file, source, lines=(2, 3))


def test_a_logarithm_is_not_logging():
    source = "def f(x):\n  a = math.log(x)\n  b = log(x)\n  return trace(a * b)\n"
    assert taken("a.py", source) == ["math.log(x)", "log(x)", "trace(a * b)"]


def test_a_hole_that_a_handler_would_silence_is_the_last_resort():
    guarded = "def f(a):\n  try:\n    if a > 1:\n      pass\n  except Exception:\n    pass\n"
    assert taken("a.py", guarded + "  return a\n") == ["a"]
    assert taken("a.py", guarded) == ["a > 1"]


@pytest.mark.parametrize(
    "source",
    [
        'def f(a):\n  s = """\n  text"""; return a + 1\n  return a * 2\n',
        "def f(a):\n  return \\\n    a + 1\n  return a * 2\n",
    ],
)
def test_no_marker_goes_where_it_would_not_be_a_comment(source):
    assert taken("a.py", source) == ["a * 2"]


def test_a_placeholder_does_not_fuse_with_a_keyword():
    assert b"return LEARNER_HOLE_1" in holes.cut("a.py", b"def f():\n return(a+1)", count=1).data


def test_a_file_that_mentions_the_marker_gets_holes_of_its_own():
    source = b"# LEARNER-TODO: write the condition\ndef f(LEARNER_HOLE_1):\n  if a > b: pass\n"
    (hole,) = holes.cut("a.py", source, count=1).holes
    assert (hole.placeholder, hole.hint) == ("LEARNER_HOLE_2", "write the condition (2)")


def test_a_function_is_found_by_any_ending_of_its_name():
    source = "class A:\n  def m(s): return 1 + s\nclass B:\n  def m(s): return 2 + s\n"
    source += "  def k(s): return -s + 3\n"
    for name in ("B.m", "B::m", "B#m", "B.m()"):
        assert taken("a.py", source, function=name) == ["2 + s"]
    assert taken("a.py", source, function="k") == ["-s + 3"]


def test_left_to_itself_it_picks_the_function_with_logic_in_it():
    assert holes.cut("cart.py", CART.encode(), count=2).function == "total"


def test_lines_narrow_the_choice_of_parts():
    assert taken("cart.py", CART, lines=(1, 11)) == ["prices", "price > limit"]


def test_lines_with_no_part_go_whole_if_the_file_still_parses():
    source = "SIZES = [\n    1,\n    2,\n    3,\n]\n"
    data = holes.cut("a.py", source.encode(), count=2, lines=(2, 3)).data
    assert ast.unparse(ast.parse(data)) == "SIZES = [LEARNER_HOLE_1, 3]"
    with pytest.raises(LearnerError, match="still parses"):
        taken("a.py", source, lines=(4, 5))


@pytest.mark.parametrize(
    ("file", "hole"),
    [
        ("a.sql", "  -- LEARNER-TODO: go\n  LEARNER_HOLE_1;"),
        ("a.lua", "  -- LEARNER-TODO: go\n  LEARNER_HOLE_1()"),
        ("a.yml", "  # LEARNER-TODO: go"),
        ("a.css", "  /* LEARNER-TODO: go */"),
        ("a.html", "  <!-- LEARNER-TODO: go -->"),
    ],
)
def test_lines_work_with_no_grammar(file, hole):
    cut = holes.cut(file, b"a\n  b\n  c\nd\n", count=2, lines=(2, 3), hints=["go"])
    assert (cut.data.decode(), cut.holes[0].hint) == (f"a\n{hole}\nd\n", "go")


def test_the_guardrail_knows_every_comment_that_a_cut_writes():
    for kind in comments._BY_KIND:
        file = kind if comments.comment_of(kind) else f"a.{kind}"
        assert marker.in_bytes(holes.cut(file, b"a\nb\n", count=1, lines=(2, 2)).data, file), file


def test_a_shell_script_stops_at_its_hole():
    data = holes.cut("a.sh", b"x=1\ny=2\necho ran on\n", count=1, lines=(2, 2)).data
    done = subprocess.run(["sh"], input=data, capture_output=True)
    assert (done.returncode != 0, done.stdout) == (True, b"")
    assert b"LEARNER_HOLE_1" in done.stderr


@pytest.mark.parametrize(
    ("file", "hint", "written"),
    [
        ("a.py", "one\nimport os\u2028two", "one import os two"),
        ("a.c", "look in C:\\", "look in C:"),
        ("A.java", "a \\u000a b", "a \\ u000a b"),
        ("a.js", "test n>2 here", "write the condition"),
    ],
)
def test_a_hint_stays_a_comment_and_never_holds_the_answer(file, hint, written):
    cut = holes.cut(file, PROGRAMS[file].encode(), count=1, function="total", hints=[hint])
    assert cut.holes[0].hint == written


def test_a_hint_in_a_heredoc_runs_nothing():
    cut = holes.cut("a.sh", b"cat <<E\nx\nE\n", count=1, lines=(2, 2), hints=['$(id) `id` "'])
    assert cut.holes[0].hint == "id id"


def test_a_script_or_a_style_in_a_page_gets_its_own_comment():
    page = b"<script>\na()\n</script>\n<p>\n<style>\nb {}\n</style>\n"
    cuts = [holes.cut("a.vue", page, count=1, lines=(line, line)) for line in (2, 4, 6)]
    assert [cut.holes[0].marker.split()[0] for cut in cuts] == ["//", "<!--", "/*"]


def test_a_hint_cannot_close_a_block_comment():
    data = holes.cut("a.html", b"<p>\n", count=1, lines=(1, 1), hints=["a --> b"]).data
    assert data.count(b"-->") == 1


@pytest.mark.parametrize("answer", ["a", "i + 1", "[]", "self.items[0] > limit", "'abc' + name"])
def test_no_hint_spells_out_the_answer(answer):
    source = f"def f():\n  return {answer}\n".encode()
    given = hints.hints_for(holes.cut("a.py", source, count=1).holes[0], source)
    assert len(set(given)) == hints.STAGES
    assert not any(hint.endswith(f" {answer}") or f" {answer}." in hint for hint in given)


def test_no_two_holes_have_the_same_answer():
    source = b"def f(a, b):\n    if a > b:\n        a += 1\n    if a > b:\n        return a - b\n"
    answers = [hole.answer_in(source) for hole in holes.cut("a.py", source, count=9).holes]
    assert answers.count("a > b") == 1 and "a - b" in answers


def test_an_exercise_is_named_after_the_innermost_function_that_holds_its_holes():
    source = b"def outer(a):\n    def run(b):\n        return a > b\n    return run\n"
    assert holes.cut("a.py", source, count=1, function="outer").function == "outer.run"
    assert holes.cut("a.py", source, count=2, function="outer").function == "outer"
