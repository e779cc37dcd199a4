"""`learner scan` on trailers, git-ai's notes and the person's own word."""

import json
import shutil

import pytest

from learner.git import notes
from tests.report.history import function
from tests.support.sandbox import Repo, snapshot

CLAUDE = "Work\n\nCo-Authored-By: Claude Opus <NoReply@Anthropic.com>"
FACTS = {
    "schema_version": "authorship/3.0.0",
    "sessions": {"s_1": {"agent_id": {"tool": "codex"}}},
    "prompts": {"abc12": {"agent_id": {"tool": "cursor"}, "messages": [{"text": "my prompt"}]}},
}


@pytest.fixture
def repo(sandbox):
    return sandbox.repo({"cart.py": function("mine", 9)})


def scan(sandbox, repo, *flags):
    return sandbox.run("scan", "--yes", "--json", *flags, cwd=repo).json


def mapped(sandbox, repo):
    places = sandbox.run("report", "--json", cwd=repo).json["places"]
    return {p["function"]: (p["lines"], p["likely_lines"], *p["agents"]) for p in places}


def annotate(sandbox, repo, text):
    (sandbox.base / "note").write_text(text)
    repo.git("notes", "--ref=ai", "add", "-f", "-F", sandbox.base / "note")


def stored(sandbox):
    return b"".join(path.read_bytes() for path in sorted((sandbox.data / "ledger").iterdir()))


def test_an_agents_commit_gives_likely_lines_once_and_a_first_question(sandbox, repo):
    for command in ("report", "status"):
        assert "learner scan" in sandbox.run(command, cwd=repo).out
    repo.commit({"cart.py": function("mine", 9) + function("total", 10)}, CLAUDE)
    repo.commit(
        {"tax.py": function("levy", 5)}, "Work\n\nCo-authored-by: Claude <claude@example.org>"
    )
    repo.write("bot.py", function("robot", 6))
    repo.git("add", "-A")
    repo.git("commit", "-m", "Work", "--author", "Bot <198982749+Copilot@users.noreply.github.com>")
    repo.git("mv", "cart.py", "basket.py")
    repo.commit({"basket.py": (repo / "basket.py").read_text().replace("total_4 = value", "x = 2")})

    said = sandbox.run("scan", "--yes", cwd=repo).out
    assert "2 agents' commits: 15 likely lines" in said
    assert "/learner quiz basket.py:total" in said
    assert mapped(sandbox, repo) == {"total": (0, 9, "claude"), "robot": (0, 6, "copilot")}
    assert "15 likely lines" in sandbox.run("status", cwd=repo).out
    before, again = stored(sandbox), scan(sandbox, repo)
    assert (again["lines"], again["likely_lines"], again["added"]) == (0, 15, 0)
    assert stored(sandbox) == before and b"value" not in before


def test_a_note_gives_known_lines_and_keeps_a_persons_out_of_the_likely(sandbox, repo):
    text = "".join(function(name, 6) for name in ("new", "old", "human", "unlisted"))
    repo.commit({'my "cart".py': function("quoted", 4), "a b/é.py": text}, CLAUDE)
    listed = '"a b/é.py"\n  s_1::t_2 1-3,4,5-8\n  abc12 9-14\n  h_3 17-22\n'
    annotate(sandbox, repo, f"{listed}cart.py\n  s_1::t_2 1-999999999999\n---\n{json.dumps(FACTS)}")
    repo.commit({"a b/é.py": function("above", 7) + text})
    annotate(sandbox, repo, "a b/é.py\n  s_1::t_2 1-7\n---\n{torn")

    sources = scan(sandbox, repo)["sources"]
    assert sources["git-ai"] == {
        "lines": 12,
        "likely_lines": 0,
        "read": 2,
        "skipped": 1,
        "added": 12,
    }
    assert mapped(sandbox, repo) == {
        "new": (6, 0, "codex"),
        "old": (6, 0, "cursor"),
        "unlisted": (0, 6, "claude"),
        "quoted": (0, 4, "claude"),
    }
    assert b"my prompt" not in stored(sandbox)


def test_a_note_reads_alike_with_a_bom_and_crlf_and_a_later_format_is_refused():
    text = f"a.py\n  s_1::t_2 3-4\n\n---\n{json.dumps(FACTS)}".encode()
    assert notes.parse(text) == {"a.py": {"codex": [range(3, 5)]}}
    assert notes.parse(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n")) == notes.parse(text)
    assert notes.parse(text.replace(b"3.0.0", b"4.0.0")) is None
    assert notes.parse(text.replace(b"3-4", b"three")) is None


def test_since_and_all_take_the_persons_word_up_to_the_uncommitted(sandbox, repo):
    repo.commit({"tax.py": function("levy", 5), "dist/out.py": function("built", 5)})
    repo.write("new.py", function("fresh", 4))
    assert "--since" in sandbox.run("scan", "--yes", cwd=repo).out
    refusal = sandbox.run("scan", "--since=--all", "--yes", cwd=repo, expect=1)
    assert "names no commit" in refusal.err
    assert scan(sandbox, repo, "--since", "HEAD~1")["likely_lines"] == 9
    assert scan(sandbox, repo, "--all")["likely_lines"] == 18
    assert scan(sandbox, repo, "--all")["added"] == 0


def test_nothing_changes_without_a_yes_or_in_a_dry_run_or_a_disabled_folder(sandbox, repo):
    repo.commit({"tax.py": function("levy", 5), "private/a.py": function("secret", 7)}, CLAUDE)
    sandbox.configure(disabledPaths=[str(repo / "private")])
    before = snapshot(sandbox.home)
    refusal = sandbox.run("scan", cwd=repo, expect=1)
    assert "1 naming an agent" in refusal.out and "--yes" in refusal.err
    assert sandbox.run("scan", "--dry-run", "--json", cwd=repo).json["likely_lines"] == 5
    assert snapshot(sandbox.home) == before
    assert scan(sandbox, repo)["added"] == 5
    assert scan(sandbox, repo, "--dry-run")["added"] == 0
    sandbox.configure(disabledPaths=[str(repo.root)])
    assert "disabledPaths" in sandbox.run("scan", "--yes", cwd=repo, expect=1).err


def test_notebooks_crlf_and_the_persons_git_settings_change_nothing(sandbox, repo):
    settings = "diff.noprefix=true color.ui=always diff.suppressBlankEmpty=true diff.renames=false"
    for setting in (*settings.split(), "diff.external=false", "format.pretty=oneline"):
        repo.git("config", *setting.split("="))
    cells = [{"source": function("cell", 5).splitlines(keepends=True), "outputs": ["a", "b"]}]
    repo.git("mv", "cart.py", "basket.py")
    written = {
        "basket.py": function("mine", 9) + function("total", 4),
        "book.ipynb": json.dumps({"cells": cells}, indent=1),
        "dos.py": "\ufeff" + function("dos", 6).replace("\n", "\r\n"),
        "logo.png": b"\0\1\2",
    }
    repo.commit(written, CLAUDE)
    assert scan(sandbox, repo)["likely_lines"] == 15


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_its_past_credits_nothing_that_it_cannot_see(sandbox, repo, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"cart.py": function("mine", 9) + function("total", 4)}, CLAUDE)
    clone = Repo(sandbox.home / "clone", sandbox.env)
    repo.git("clone", "-q", option, repo.root.as_uri(), clone)
    shutil.rmtree(repo.root)
    found = scan(sandbox, clone)
    assert found["likely_lines"] == 0
    assert found["shallow"] or found["sources"]["trailer"]["skipped"] == 1


def test_a_repository_with_no_commit_has_nothing_to_find(sandbox):
    assert scan(sandbox, sandbox.repo(name="empty"))["lines"] == 0
