"""Denying an agent's `git commit` or `jj commit` while the commit would hold an exercise hole."""

from __future__ import annotations

import os

from learner import paths
from learner.git.repository import find
from learner.session import command_line
from learner.session.reply import listed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from learner.git.backend import Backend
    from learner.git.repository import Repository
    from learner.guardrail.open_holes import OpenHoles
    from learner.session.events import WillRun
    from learner.session.reply import Reply

_GIT_OPTIONS_WITH_VALUE = ("-c", "--git-dir", "--work-tree", "--namespace")
_LONG_OPTIONS_WITH_VALUE = (
    *("--message", "--file", "--author", "--date", "--template", "--cleanup", "--trailer"),
    *("--reuse-message", "--reedit-message", "--fixup", "--squash"),
    *("--revision", "--from", "--into", "--to", "--tool"),
)
_LETTERS_WITH_VALUE = "mFCctr"
_JJ_OPTIONS_WITH_VALUE = ("--config", "--config-file", "--color", "--at-op", "--at-operation")
# Each leaves the working copy's changes in a commit below it, which git then has as HEAD.
_JJ_COMMITS = ("commit", "ci", "new", "squash", "split")


class _Call:
    """One git command: where it runs, its verb, its options and the paths that it names."""

    def __init__(self, folder: str, verb: str, arguments: list[str]) -> None:
        self.folder = folder
        self.verb = verb
        self.options: set[str] = set()
        self.paths: list[str] = []
        rest = iter(arguments)
        for word in rest:
            if word == "--":
                self.paths += rest
            elif not word.startswith("-"):
                self.paths.append(word)
            elif self._note_options(word):
                next(rest, None)

    def has(self, *options: str) -> bool:
        return not self.options.isdisjoint(options)

    def names(self, path: str) -> bool:
        from learner.authorship.globs import matches

        for word in self.paths:
            named = os.path.realpath(os.path.join(self.folder, word))
            # What a variable or a magic pathspec names is unknown, so it may be this file.
            if (
                "$" in word
                or word[:1] == ":"
                or paths.is_within(path, named)
                or matches(named, path)
            ):
                return True
        return False

    def _note_options(self, word: str) -> bool:
        """Returns whether the next word is this option's value."""
        if word.startswith("--"):
            self.options.add(word)
            return word in _LONG_OPTIONS_WITH_VALUE
        for index, letter in enumerate(word[1:], 2):
            self.options.add("-" + letter)
            if letter in _LETTERS_WITH_VALUE:
                return index == len(word)
        return False


def before_bash(event: WillRun, reply: Reply) -> None:
    from learner.config import layers

    additions: list[_Call] = []
    for call in _git_calls(event.command, event.cwd):
        if call.verb in ("add", "stage"):
            additions.append(call)
        elif call.verb == "commit" and not call.has("--dry-run", "--help", "-h"):
            repository = find(call.folder)
            if repository and not layers.load(repository).disabled:
                holes = _holes_in(repository, call, additions)
                if holes:
                    reply.deny(_reason(holes))
                    return


def _git_calls(command: str, folder: str) -> Iterator[_Call]:
    for words in command_line.simple_commands(command):
        if words[0] in ("cd", "pushd") and len(words) > 1:
            folder = os.path.join(folder, os.path.expanduser(words[1]))
        elif words[0] in ("sh", "bash", "zsh") and len(words) > 2 and words[1].endswith("c"):
            yield from _git_calls(words[2], folder)
        program = command_line.program_of(words)
        is_jj = program[:1] == ["jj"]
        rest, where = iter(program[1:] if is_jj or program[:1] == ["git"] else ()), folder
        for word in rest:
            if word in ("-C", "-R", "--repository"):
                where = os.path.join(where, os.path.expanduser(next(rest, "")))
            elif word in (*_GIT_OPTIONS_WITH_VALUE, *_JJ_OPTIONS_WITH_VALUE):
                next(rest, None)
            elif not word.startswith("-"):
                call = _Call(where, word, list(rest))
                yield from _as_git(call) if is_jj else [call]


def _as_git(jj: _Call) -> list[_Call]:
    """jj has no index: it commits whatever is not ignored, or the paths that it is given."""
    if jj.verb not in _JJ_COMMITS or jj.has("--help", "-h"):
        return []
    # A fileset, such as `~cart.py` or `glob:*.py`, may name any file. `new` takes revisions.
    is_plain = jj.verb != "new" and not any(sign in "".join(jj.paths) for sign in "~:|&(")
    named = ["--", *jj.paths] if is_plain else []
    return [_Call(jj.folder, "add", ["-A", *named]), _Call(jj.folder, "commit", named)]


def _holes_in(repository: Repository, commit: _Call, additions: list[_Call]) -> OpenHoles:
    from learner.git.backend import consult
    from learner.git.worktree import Worktree
    from learner.guardrail import open_holes

    staged = open_holes.in_index(repository)
    if not (additions or commit.paths or commit.has("-a", "--all")):
        return staged
    unstaged = open_holes.in_worktree(repository)
    if not staged and not unstaged:
        return {}

    def ask(backend: Backend) -> tuple[dict[str, str], list[str]]:
        tracked = backend.staged_files({*staged, *unstaged})
        # Only an exercise can lead to a file that git passes over.
        cut = [path for path, exercise in unstaged.items() if exercise and path not in tracked]
        nested = [path for path in cut if not _is_own(repository, path)]
        return tracked, nested + (backend.ignored(cut) if cut else [])

    tracked, passed_over = consult(repository, ask)
    tree = Worktree(repository)

    def is_restaged(path: str) -> bool:
        absolute = repository.absolute(path)
        if path in tracked and (commit.has("-a", "--all") or commit.names(absolute)):
            return True
        return any(
            (call.names(absolute) if call.paths else call.has("-A", "--all", "-u", "--update"))
            and (path in tracked or not call.has("-u", "--update"))
            and (path not in passed_over or call.has("-f", "--force"))
            for call in additions
        )

    def is_new(path: str) -> bool:
        """An exercise's hole that is committed already is the guardrail's matter."""
        if path in staged or path not in tracked:
            return True
        return tracked[path] not in tree.blob_ids(path, like=tracked[path])

    only_named = bool(commit.paths) and not commit.has("-i", "--include")
    holes = {p: e for p, e in staged.items() if not is_restaged(p)}
    holes |= {p: e for p, e in unstaged.items() if is_restaged(p) and is_new(p)}
    return {
        p: e for p, e in holes.items() if not only_named or commit.names(repository.absolute(p))
    }


def _is_own(repository: Repository, path: str) -> bool:
    home = find(repository.absolute(path))
    return home is not None and home.root == repository.root


def _reason(holes: OpenHoles) -> str:
    commands = ", ".join(f"`{e.restore_command}`" for e in holes.values() if e)
    remedy = f"ask whether to put the code back with {commands}" if commands else "fill the holes"
    return (
        f"🎓 Learner: this commit would include an exercise hole in {listed(sorted(holes), 20)}. "
        f"Leave that out of the commit, or {remedy}, stage it again and then commit. "
        "If the marker is meant to stay, the developer can make the commit themselves."
    )
