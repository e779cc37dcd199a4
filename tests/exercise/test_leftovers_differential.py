"""Both backends agree with the plain git commands, whatever has happened to a repository."""

import itertools
import os
import shutil
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from learner.git.repository import require
from learner.guardrail import leftovers
from learner.session.reply import listed
from tests.exercise import reference

NAMES = st.sampled_from(
    ["a.py", "b.js", "doc.md", "my file.js", "café.js", "src/a.py", "src/deep/x.log", "x.log",
     "src/keep.log", "new\nline.sql", os.fsdecode(b"latin\xe9.c"), "-dash*.py", "lib/l.js"]
)  # fmt: skip
LINES = st.sampled_from(
    ["x = 1", "y = 2", "// LEARNER-TODO: a", "#LEARNER-TODO", "f() -- LEARNER-TODO", "```",
     "/* LEARNER-TODO */", "see `// LEARNER-TODO` here", "the LEARNER-TODO word", "\xff\0"]
)  # fmt: skip
CONTENT = st.lists(LINES, max_size=3).map(lambda lines: "".join(f"{x}\n" for x in lines))
RULES = st.lists(
    st.sampled_from(["*.log", "!keep.log", "src/", "/a.py", "!*.log", "lib/*", "!l.js"])
)
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, CONTENT),
    st.tuples(st.just("write"), NAMES, CONTENT),
    st.tuples(st.just("commit")),
    st.tuples(st.sampled_from(["move", "copy", "link"]), NAMES, NAMES),
    st.tuples(st.sampled_from(["stage", "intend", "unstage", "delete", "chmod"]), NAMES),
    st.tuples(
        st.just("ignore"),
        st.sampled_from([".gitignore", "src/.gitignore", ".git/info/exclude"]),
        RULES,
    ),
    st.tuples(st.sampled_from(["stash", "uncommit", "nest", "unnest"])),
)
GIT_STEPS = {
    "stage": ("add", "-f"),
    "intend": ("add", "-N"),
    "unstage": ("rm", "-qf", "--cached"),
}
HOLE = "// LEARNER-TODO: a\n"
_numbers = itertools.count()


def take(repo, verb, *arguments):
    if verb == "commit":
        repo.commit()
    elif verb == "stash":
        repo.git("stash", check=False)
    elif verb == "uncommit":
        repo.git("reset", "--soft", "HEAD~", check=False)
    elif verb == "nest":
        repo.git("init", "-q", "lib")
        repo.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", "Nested")
    elif verb == "unnest":
        shutil.rmtree(repo / "lib/.git", ignore_errors=True)
    elif verb == "ignore":
        repo.write(arguments[0], "\n".join(arguments[1]))
    elif verb in GIT_STEPS:
        repo.git("--literal-pathspecs", *GIT_STEPS[verb], "--", *arguments, check=False)
    elif verb == "write":
        (repo / arguments[0]).unlink(missing_ok=True)
        repo.write(arguments[0], arguments[1].encode("latin-1"))
    elif (repo / arguments[0]).is_file() and len(set(arguments)) == len(arguments):
        change_file(verb, *(repo / name for name in arguments))


def change_file(verb, source, target=None):
    if target:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
    if source.exists():
        {
            "move": lambda: source.rename(target),
            "copy": lambda: shutil.copyfile(source, target),
            "link": lambda: target.symlink_to(source),
            "delete": source.unlink,
            "chmod": lambda: source.chmod(0o755),
        }[verb]()


def agree(sandbox, monkeypatch, steps):
    repo = sandbox.repo(name=f"r{next(_numbers)}")
    repository = require(str(repo.root))
    monkeypatch.delenv("LEARNER_GIT_BACKEND", raising=False)
    for step in steps:
        take(repo, *step)
        # A Stop after each step builds on the last survey, once the files' times have settled.
        time.sleep(0.015)
        found = leftovers.in_worktree(repository)
        reason = sandbox.hook("Stop", repo, f"s{next(_numbers)}").get("reason")
        assert f"open in {listed(found, 20)}.\n" in reason if found else reason is None
    expected = reference.leftovers(repo)
    for backend in ("libgit2", "cli"):
        monkeypatch.setenv("LEARNER_GIT_BACKEND", backend)
        assert leftovers.in_worktree(repository) == expected, backend
    # JSON cannot hold a name's undecodable bytes.
    printed = [os.fsencode(path).decode(errors="replace") for path in expected]
    assert sandbox.run("check", "--json", cwd=repo, expect=None).json["leftovers"] == printed
    shutil.rmtree(repo.root)


@given(st.lists(STEPS, min_size=3, max_size=14))
@example([("ignore", ".gitignore", ["*.log"]), ("ignore", "src/.gitignore", ["!keep.log"]),
          ("write", "src/keep.log", HOLE)])  # fmt: skip
@example([("ignore", ".git/info/exclude", ["*.log"]), ("ignore", ".gitignore", ["!keep.log"]),
          ("write", "src/keep.log", HOLE)])  # fmt: skip
@example([("write", os.fsdecode(b"latin\xe9.c"), HOLE), ("commit",),
          ("write", os.fsdecode(b"latin\xe9.c"), HOLE * 2)])  # fmt: skip
@example([("ignore", ".gitignore", ["src/", "!src/deep/*"]), ("write", "src/deep/x.log", HOLE)])
@example([("nest",), ("commit",), ("write", "lib/l.js", HOLE), ("unnest",)])
@example([("nest",), ("commit",), ("unnest",), ("write", "a.py", ""), ("write", "lib/l.js", HOLE)])
def test_the_verdict_is_that_of_the_plain_git_commands(sandbox, monkeypatch, steps):
    agree(sandbox, monkeypatch, steps)


@pytest.mark.full
@settings(max_examples=1000)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_a_thousand_longer_histories(sandbox, monkeypatch, steps):
    agree(sandbox, monkeypatch, steps)
