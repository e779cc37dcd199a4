"""Cuts in the functions of real packages still parse, and restore exactly.

`pytest --full -s tests/exercise/test_corpus.py` prints the rows of docs/exercises.md.
CORPUS_FOLDER names a folder in which to keep the downloads between runs.
"""

import ast
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from learner import textfile
from learner.cuts import marker
from learner.cuts.snapshot import lines_of, tag_of
from learner.errors import LearnerError
from learner.fill import holes
from learner.fill.choosing import Aim
from learner.fill.merge import Merge
from learner.syntax import functions, languages, parsing
from tests.exercise import corpus
from tests.support import OUTER_ENV

pytestmark = pytest.mark.full

CUTS = 500
THROUGH_THE_EXECUTABLE = 10
# Each reads file names, and prints those that its language's own parser rejects.
NATIVE_PARSERS = {
    "JavaScript": [
        *("node", "-e"),
        "for (const f of process.argv.slice(1)) try { new vm.Script(fs.readFileSync(f, 'utf8')) }"
        " catch { console.log(f) }",
    ],
    "Go": ["sh", "-c", 'for f; do gofmt -e "$f" >/dev/null 2>&1 || echo "$f"; done', "sh"],
    "Ruby": [
        *("ruby", "-W0", "-e"),
        "ARGV.each { |f| begin; RubyVM::AbstractSyntaxTree.parse_file(f);"
        " rescue SyntaxError; puts f; end }",
    ],
}


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return Path(OUTER_ENV.get("CORPUS_FOLDER") or tmp_path_factory.mktemp("corpus"))


@pytest.mark.parametrize("title", corpus.PACKAGES)
def test_real_functions_cut_and_restore(title, downloads, sandbox, tmp_path):
    counts, made = Counter(), []
    for path, data, name in shuffled_functions(corpus.source_files(title, downloads)):
        counts["tried"] += 1
        try:
            cut = holes.cut(path.name, data, count=2, function=name, aim=Aim())
            made.append((path, data, name, cut))
        except LearnerError as error:
            counts["ambiguous" if "ambiguous" in str(error) else "nothing to cut"] += 1
            assert "ambiguous" in str(error) or "worth cutting" in str(error)
        if len(made) == CUTS:
            break
    assert len(made) == CUTS, counts

    rejected = rejected_natively(title, made, tmp_path)
    for index, (path, data, name, cut) in enumerate(made):
        assert marker.in_bytes(cut.data, path.name)
        counts["parse"] += (
            errors_in(path, cut.data) <= errors_in(path, data) and index not in rejected
        )
        for attempt in (cut.data, wrongly_answered(cut)):
            assert Merge(cut.holes, data, cut.data, attempt).restored() == data, (path, name)
        counts["restore"] += 1
    assert counts["parse"] >= 0.99 * CUTS

    for index, (path, data, name, _) in enumerate(made[:THROUGH_THE_EXECUTABLE]):
        # A repository of its own, since a cut avoids the holes of the file's earlier ones.
        repo = sandbox.repo(name=f"app{index}")
        file = repo.write(path.name, data)
        opened = sandbox.run("fill", "cut", file, f"--function={name}", "--json", cwd=repo).json
        cut = holes.cut(
            path.name, data, count=2, function=name, tag=tag_of(opened["id"]), aim=Aim()
        )
        assert file.read_bytes() == cut.data
        file.write_bytes(wrongly_answered(cut))
        sandbox.run("fill", "restore", cwd=repo)
        assert file.read_bytes() == data

    figures = (counts["tried"], counts["ambiguous"], counts["nothing to cut"], CUTS)
    row = " | ".join(map(str, (*figures, counts["parse"], counts["restore"])))
    print(f"\n| {title} | {row} |")


def shuffled_functions(paths):
    random.Random(0).shuffle(paths)
    everything = []
    for path in paths:
        data = path.read_bytes()
        everything += [(path, data, f.name) for f in functions.functions_in(path.name, data)]
        if len(everything) > 6 * CUTS:
            break
    random.Random(0).shuffle(everything)
    return everything


def errors_in(path, data):
    """From a fresh parse, where a cut itself only parses what it changed."""
    language = languages.language_of(path.name)
    return parsing.error_count(parsing.parse(language, textfile.as_utf8(data)))


def wrongly_answered(cut):
    lines = lines_of(textfile.decode(cut.data))
    text = "".join(line for line in lines if marker.MARKER not in line)
    return textfile.encode(text.replace("LEARNER_HOLE_", "wrong"), like=cut.data)


def rejected_natively(title, made, folder):
    """The indexes of the cuts that the language's own parser rejects, but not their originals."""
    if title == "Python":
        return {index for index, (*_, cut) in enumerate(made) if not is_python(cut.data)}
    if title not in NATIVE_PARSERS:
        return set()

    def rejected(versions):
        for index, data in enumerate(versions):
            (folder / f"{index}.source").write_bytes(data)
        command = [*NATIVE_PARSERS[title], *(f"{index}.source" for index in range(len(made)))]
        names = subprocess.check_output(command, cwd=folder, env=OUTER_ENV, text=True, timeout=600)
        return {int(name.partition(".")[0]) for name in names.split()}

    before = rejected([data for _, data, _, _ in made])
    assert len(before) < CUTS / 20
    return rejected([cut.data for *_, cut in made]) - before


def is_python(data):
    try:
        ast.parse(data)
    except SyntaxError:
        return False
    return True
