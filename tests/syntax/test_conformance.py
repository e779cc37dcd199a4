"""What every language in the registry must do.

Each has a sample, `fixtures/languages/MODULE.ENDING`. It imports the library `shelf`, and has a
function `rest` that returns 0 if `paid < price`, logs `paid > price`, and then gives
`paid - price + tip`, with the comment `tip > 1`.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from learner.coach.imports import libraries_in
from learner.drill import wording
from learner.fill import holes
from learner.git import repository
from learner.project import import_graph, testfiles, testrun
from learner.project.bugs import Source
from learner.syntax import languages, parsing
from learner.syntax.functions import functions_in
from learner.syntax.language import ROLES

SAMPLES = Path(__file__).parent.parent / "fixtures" / "languages"


def path_of(name):
    [path] = SAMPLES.glob(f"{name}.*")
    return path


def sample(name):
    return path_of(name).read_text()


@pytest.fixture(params=languages.REGISTRY)
def case(request):
    path = path_of(request.param)
    assert languages.language_of(path.name) is languages.named(request.param)
    return languages.named(request.param), path.name, path.read_text()


def test_every_module_is_registered_and_no_sign_is_claimed_twice():
    modules = {Path(name).stem for name in os.listdir(languages.__path__[0]) if name[0] != "_"}
    assert modules == set(languages.REGISTRY)
    signs = [sign for entry in languages.REGISTRY.values() for sign in entry.signs]
    assert len(signs) == len(set(signs))


def test_what_a_hook_asks_loads_no_language():
    probe = (
        "import sys; from learner.syntax.comments import comment_of; comment_of('a.py');"
        "from learner.project.testfiles import is_test; is_test('a.py');"
        "print(*(m for m in sys.modules if 'tree_sitter' in m or '.languages.' in m))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "\n"


def test_its_functions_are_found(case):
    language, file, text = case
    assert set(language.nodes) <= set(ROLES)
    assert {slip.kind for slip in language.slips} <= set(wording.KINDS)
    for source, name in ((text, "rest"), (language.sample, "f")):
        assert not parsing.parse(language, source.encode()).root_node.has_error
        assert functions_in(file, source.encode())[0].name.rpartition(".")[2] == name


def test_its_logic_is_cut_and_its_logging_is_not(case):
    language, file, text = case
    cut = holes.cut(file, text.encode(), count=2, function="rest")
    answers = [hole.answer_in(text.encode()).replace("$", "") for hole in cut.holes]
    assert answers == ["paid < price", "paid - price + tip"]
    assert not parsing.parse(language, cut.data).root_node.has_error
    assert cut.data.decode().count("write the ") == 2


def test_every_kind_of_bug_is_found_and_parses(case):
    language, file, text = case
    source = Source(file, language, text.encode())
    bugs = {source.planted(bug).decode().replace("$", ""): bug for bug in source.bugs()}
    text = text.replace("$", "")
    assert bugs[text.replace("paid < price", "paid <= price")].kind == "boundary"
    assert bugs[text.replace("paid - price", "price - paid")].kind == "swap"
    assert bugs[text.replace("price + tip", "price - tip")].kind == "operator"
    assert bugs[text.replace("price + tip", "price + paid")].kind == "variable"
    assert [bug.kind for changed, bug in bugs.items() if "return 0" not in changed] == ["guard"]
    assert {bug.kind for bug in bugs.values()} <= set(wording.KINDS)
    for changed, bug in bugs.items():
        assert source.parses_with(bug) and bug.function.endswith("rest")
        assert "paid > price" in changed
        assert changed.partition("tip > 1")[1:] == text.partition("tip > 1")[1:]


def test_the_coach_the_map_and_the_runners_know_it(case, sandbox):
    language, file, text = case
    root = os.fspath(sandbox.repo({file: text}))
    found = libraries_in(repository.require(root), file, text)
    assert not language.library or [re.split("[./]", name)[-1].lower() for name in found] == [
        "shelf"
    ]
    sources, skipped = import_graph.read(root, [file])
    assert (len(sources), [each.reason for each in skipped]) == (
        (1, []) if language.reader else (0, ["unsupported"])
    )
    assert testfiles.is_test(f"test_{file}") and not testfiles.is_harness(file)
    assert testrun.detect(root, file) is None
