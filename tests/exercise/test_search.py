"""A Stop builds on the survey of an earlier one: it spares git, and it misses no hole."""

import json
import os
import subprocess
import sys
import time

import pytest

from learner.git.repository import find
from learner.guardrail import search

HOLE = "// LEARNER-TODO: add them up\n"
WIDE = "printf '\\377\\376'; echo '// LEARNER-TODO' | iconv -t utf-16le"


@pytest.fixture(autouse=True)
def own_cache(sandbox):
    sandbox.env["XDG_CACHE_HOME"] = str(sandbox.base / "cache")


@pytest.fixture
def repo(sandbox):
    """Clean, though with a marker in each kind of place that does not count."""
    (sandbox.home / ".gitconfig").write_text("[include]\n\tpath = more\n")
    (sandbox.home / "more").write_text("[core]\n\texcludesFile = ~/my-ignores\n")
    (sandbox.home / "my-ignores").write_text("mine/\n")
    repo = sandbox.repo({"a.js": "0123456789ABCDE\n", ".gitignore": "local/\n*.log\n"})
    repo.commit({"committed.js": HOLE})
    sandbox.repo({"hole.js": HOLE + "nested"}, name="app/nested")
    repo.git("worktree", "add", "-q", "linked")
    for name in ("local/deep/hole.js", "src/x.log", "mine/deep/hole.js", "linked/deep/hole.js"):
        repo.write(name, HOLE + name)
    assert asks_git(sandbox, repo)
    return repo


def shell(sandbox, repo, script):
    subprocess.run(script, shell=True, cwd=repo, env=sandbox.env, check=True)


def calls_of_a_clean_stop(sandbox, repo):
    time.sleep(0.05)
    trace = sandbox.base / "trace"
    strace = ["strace", "-f", "--seccomp-bpf", "-o", trace, "-e", "trace=openat,execve"]
    payload = json.dumps({"session_id": str(time.time_ns()), "cwd": str(repo.root)}).encode()
    command = [*strace, sandbox.executable, "hook", "Stop"]
    assert subprocess.check_output(command, input=payload, env=sandbox.env) == b""
    assert sandbox.failures() == ""
    return trace.read_text()


def asks_git(sandbox, repo):
    calls = calls_of_a_clean_stop(sandbox, repo)
    return "/_pygit2.cpython" in calls or calls.count("execve(") > 1


def surveys(sandbox):
    return list((sandbox.base / "cache/learner/surveys").iterdir())


@pytest.mark.parametrize(
    "change",
    [
        "cp -p a.js b; echo '// LEARNER-TODO' > a.js; touch -r b a.js; rm b",
        "mv local/deep found",
        "mv src/x.log src/x.js",
        ": > .gitignore",
        ": > ~/my-ignores",
        "echo '!x.log' > src/.gitignore",
        "git add -f local/deep/hole.js",
        "git add -f src/x.log",
        "git update-ref HEAD HEAD~",
        "rm -rf nested/.git",
        ": > nested/.git/HEAD",
        "rm -rf linked/.git",
        "rm -rf .git/worktrees",
        "git worktree remove -f linked; mkdir linked; echo '# LEARNER-TODO' > linked/b.py",
        "mkdir -p fake/.git; : > fake/.git/HEAD; echo '# LEARNER-TODO' > fake/b.py",
        "mkdir -p new/er; echo '# LEARNER-TODO' > new/er/b.py",
        "rm -r local; echo '# LEARNER-TODO' > local",
        f"({WIDE}) > wide.cs",
        "head -c 5000000 /dev/zero | tr '\\0' '\\n' > big; echo '# LEARNER-TODO' >> big",
    ],
)
def test_no_change_hides_a_hole(sandbox, repo, change):
    assert not asks_git(sandbox, repo)
    shell(sandbox, repo, change)
    assert sandbox.hook("Stop", repo).get("decision") == "block"


def test_another_home_has_other_rules(sandbox, repo):
    assert sandbox.hook("Stop", repo, env={"GIT_CONFIG_GLOBAL": os.devnull})["decision"] == "block"


def test_it_reads_only_what_changed_and_nothing_that_is_ignored(sandbox, repo):
    repo.write("src/new.js", "total()\n")
    os.mkfifo(repo / "pipe")
    (repo / "link").symlink_to("local/deep")
    calls = calls_of_a_clean_stop(sandbox, repo)
    assert "src/new.js" in calls
    assert not any(
        name in calls for name in ("_pygit2.", "a.js", "/local/", 'nested/"', "app/pipe")
    )


def test_a_first_stop_reads_a_mostly_untracked_tree_without_git(sandbox):
    repo = sandbox.repo({"a.js": "1\n"})
    for number in range(120):
        repo.write(f"f{number}.js", "2\n")
    assert not asks_git(sandbox, repo)
    surveys(sandbox)[0].unlink()
    repo.write("f77.js", HOLE)
    assert sandbox.hook("Stop", repo)["decision"] == "block"


def test_a_first_stop_asks_nothing_about_a_folder_that_no_rule_names(sandbox):
    repo = sandbox.repo({".gitignore": "# drafts\n\nnode_modules/\n*.py[cod]\n"})
    for number in range(120):
        repo.write(f"drafts/{number % 3}/f{number}.js", "2\n")
    assert not asks_git(sandbox, repo)


@pytest.mark.parametrize(
    "rule",
    ["*.egg-info", "[Aa]pp.*", "/src/App.egg-info/", "src/*", "**/A*", "\ufeffApp.egg-info\r"],
)
def test_a_folder_is_passed_over_however_its_rule_is_written(sandbox, rule):
    repo = sandbox.repo({".gitignore": f"{rule}\n"})
    repo.write("src/App.egg-info/deep/hole.js", HOLE)
    assert asks_git(sandbox, repo)
    assert "/deep/" not in calls_of_a_clean_stop(sandbox, repo)


def test_a_hole_in_an_ignored_folder_that_was_read_does_not_count(sandbox):
    repo = sandbox.repo({".gitignore": "[o-p]?[s-u]/\n"})
    for number in range(120):
        repo.write(f"out/deep/f{number}.js", HOLE)
    assert asks_git(sandbox, repo)
    assert not asks_git(sandbox, repo)


def test_nothing_is_forked_on_macos(sandbox, monkeypatch):
    repo = sandbox.repo({"a.js": "1\n"})
    repo.write("new.js", HOLE)
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delattr(os, "fork")
    assert search.leftovers_in(find(str(repo.root)), 20) == ["new.js"]


@pytest.mark.parametrize(("count", "most_stops"), [(3, 1), (1200, 20)])
def test_a_commit_needs_no_git_once_every_file_is_known(sandbox, count, most_stops):
    repo = sandbox.repo({f"d{n % 40}/f{n}.js": f"f({n})\n" for n in range(count)})
    assert asks_git(sandbox, repo)
    # Each Stop reads for a limited time, so a busy machine takes several to know every file.
    for turn in range(most_stops):
        repo.commit({"d0/f0.js": f"g({turn})\n"})
        if not asks_git(sandbox, repo):
            break
    else:
        pytest.fail("git is still asked after each commit")
    repo.commit({"d1/f1.js": "g()\n"})
    calls = calls_of_a_clean_stop(sandbox, repo)
    assert ("d1/f1.js" in calls, "d2/f2.js" in calls) == (True, False)
    repo.write("d2/f2.js", HOLE)
    assert sandbox.hook("Stop", repo)["decision"] == "block"


@pytest.mark.parametrize("rules", ["", "!keep\n"])
def test_an_environment_that_ignores_itself_or_lies_in_a_submodule_is_skipped(sandbox, rules):
    repo = sandbox.repo({".gitignore": "node_modules/\n" + rules})
    sandbox.repo({"l.js": "1\n"}, name="app/lib")
    repo.commit()
    repo.write(".venv/.gitignore", "*\n")
    for folder in (".venv/site", "lib/node_modules"):
        repo.write(f"{folder}/package/index.js", HOLE)
    assert asks_git(sandbox, repo)
    assert "/package/" not in calls_of_a_clean_stop(sandbox, repo)
    assert not asks_git(sandbox, repo)


def test_many_ignored_folders_cost_few_questions_whatever_their_names(sandbox):
    names = [f"m{number}" for number in range(250)] + ["café", "a b*", 'quo"te', "new\nline"]
    repo = sandbox.repo({".gitignore": "build/\n!keep\n"} | {f"{n}/a.js": n for n in names})
    for name in names:
        repo.write(f"{name}/build/out/deep/a.js", HOLE)
    assert calls_of_a_clean_stop(sandbox, repo).count('/git", [') < 20
    calls = calls_of_a_clean_stop(sandbox, repo)
    assert (calls.count("execve("), calls.count('/build/"')) == (1, 2)


def test_a_damaged_survey_is_replaced_and_an_old_one_forgotten(sandbox, repo):
    (survey,) = surveys(sandbox)
    assert survey.stat().st_mode & 0o777 == 0o600
    survey.write_bytes(survey.read_bytes()[:-20])
    old = survey.with_name("old")
    old.touch()
    os.utime(old, (0, 0))
    assert asks_git(sandbox, repo)
    assert not asks_git(sandbox, repo)
    assert surveys(sandbox) == [survey]


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
@pytest.mark.parametrize("version", ["2", "4"])
def test_a_file_added_to_an_ignored_folder_is_seen_in_any_index(sandbox, hashing, version):
    repo = sandbox.repo({".gitignore": "out/\n", "a/b.js": ""}, init=["--object-format", hashing])
    repo.git("update-index", "--index-version", version)
    repo.git("remote", "add", "origin", "../sha256")
    repo.write("out/deep/hole.js", HOLE)
    assert asks_git(sandbox, repo)
    repo.commit({"a/c.js": "1\n"})
    assert not asks_git(sandbox, repo)
    repo.git("add", "-Nf", "out/deep/hole.js")
    assert sandbox.hook("Stop", repo)["decision"] == "block"


def test_a_tree_that_cannot_be_surveyed_is_left_to_git(sandbox):
    repo = sandbox.repo({"a.js": "1\n"})
    repo.git("update-index", "--split-index")
    assert asks_git(sandbox, repo)
    assert asks_git(sandbox, repo)
    repo.write("a.js", HOLE)
    assert sandbox.hook("Stop", repo)["decision"] == "block"
