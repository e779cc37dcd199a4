import pytest

HOLE = "# LEARNER-TODO: return it\n"


@pytest.fixture
def repo(sandbox):
    repo = sandbox.repo({"src/cut.py": "x = 1\n", "fine.py": ""})
    repo.write("src/cut.py", HOLE)
    repo.write("fine.py", "y = 2\n")
    return repo


def denial(sandbox, cwd, command):
    reply = sandbox.hook("PreToolUse", cwd, tool_name="Bash", tool_input={"command": command})
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason")


@pytest.mark.parametrize(
    "command",
    [
        "git commit -am wip",
        "git commit -m wip src/cut.py",
        "git add -A && git commit -m wip 2>&1 | tail",
        "cd src; git add .\ngit -c user.name=x commit",
        "git add 'src/*.py' && GIT_EDITOR=true /usr/bin/git -C src commit --amend",
        "bash -c 'git commit --all -m wip'",
        "git add src && git commit -m \"$(cat <<'EOF'\nIt's done\nEOF\n)\"",
    ],
)
def test_a_commit_that_would_hold_the_hole_is_denied(sandbox, repo, command):
    assert "src/cut.py" in denial(sandbox, repo, command)


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m 'a message with -a and src/cut.py'",
        "git commit -ma",
        "git add fine.py && git commit -m src",
        "git commit fine.py -m wip",
        "git commit -a --dry-run",
        "echo 'git commit -a'; git log --grep commit",
        "cat > notes <<EOF\ngit commit -a\nEOF",
    ],
)
def test_other_commands_go_through(sandbox, repo, command):
    assert denial(sandbox, repo, command) is None


def test_a_hole_in_the_index_alone_is_denied_until_it_is_staged_again(sandbox, repo):
    repo.git("add", "src")
    repo.write("src/cut.py", "x = 2\n")
    assert "src/cut.py" in denial(sandbox, repo, "git commit -m wip")
    assert denial(sandbox, repo, "git add src/cut.py && git commit -m wip") is None
    assert denial(sandbox, repo, "git commit -m wip fine.py") is None


def test_an_untracked_hole_is_not_part_of_commit_all(sandbox):
    repo = sandbox.repo({"a.py": ""})
    repo.write("new.py", HOLE)
    assert denial(sandbox, repo, "git add -u; git commit -am wip") is None
    assert "new.py" in denial(sandbox, sandbox.home, "cd app && git add . && git commit")
