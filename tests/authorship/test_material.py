import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.authorship import globs, material
from learner.config import layers
from learner.git.repository import require


def is_material(repo, path):
    repository = require(str(repo.root))
    return material.exclusion(repository, path, layers.load(repository)) is None


@pytest.mark.parametrize("path", ["a.py", "src/file-lock.ts", "build.rs", "src/env.py", "keys.py"])
def test_source_is_material_even_in_a_repository_under_build(sandbox, path):
    assert is_material(sandbox.repo(name="build/app"), path)


@pytest.mark.parametrize(
    "path",
    [
        *("node_modules/x/a.js", "pkg/dist/a.js", "Cargo.lock", "web/package-lock.json", "go.sum"),
        *("a.min.js", "api.generated.ts", ".env", "api/.env.local", "id_rsa", "certs/Site.PEM"),
    ],
)
def test_the_floor_cannot_be_configured_away(sandbox, path):
    sandbox.configure(untrackGlobs=["!*"])
    assert not is_material(sandbox.repo(), path)


@pytest.mark.parametrize(
    ("patterns", "path", "excluded"),
    [
        (["docs/*"], "docs/a/b.md", True),
        (["docs/*"], "src/docs/b.md", False),
        (["*/docs/*"], "docs/b.md", True),
        (["*.md *.txt"], "notes.txt", True),
        (["my docs/*"], "my docs/a.md", True),
        (["my docs/*"], "docs/a.md", False),
        (["src/**/gen/**"], "src/gen/a.kt", True),
        (["*.md", "!DESIGN.md"], "DESIGN.md", False),
        (["*.MD", "*.{md,txt}"], "a.md", False),
    ],
)
def test_untrack_globs(sandbox, patterns, path, excluded):
    sandbox.configure(untrackGlobs=patterns)
    assert is_material(sandbox.repo(), path) is not excluded


PIECES = st.sampled_from(["a", "b", "/", "*", "?", "[ab]", "[!a]", "[a-c]", "[]]", "."])


@given(st.lists(PIECES, max_size=6).map("".join).filter(lambda p: "**/" not in p), st.data())
def test_patterns_match_as_the_shell_does(pattern, data):
    for path in data.draw(st.lists(st.text("abc/.]", max_size=5), min_size=10, max_size=20)):
        assert globs.matches(pattern, path) == fnmatch.fnmatchcase(path, pattern)


def test_a_pattern_made_to_backtrack_ends():
    assert not globs.matches("*a" * 400 + "b", "a" * 4000)
