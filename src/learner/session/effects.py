"""Whether a command may write code that it does not spell out, judged by its programs' names."""

from learner.session import command_line

# These write no code, or only what the command's own text shows.
_PLAIN = frozenset(
    """
    : [ [[ } awk basename cat cd chmod cut date df diff dirname done du echo esac exit export false
    fd fi file find for gawk grep gsed head jq kill learner less ln ls lsof mkdir mv nl od popd
    printf ps pushd pwd read readlink realpath rg rm rmdir sed set sleep sort stat tail tee test
    touch tr tree true type uniq unset wait wc which
    """.split()  # noqa: SIM905
)
# Tests and builds take long, so the person often saves a file meanwhile. Formatters write no code.
_CHECKS = frozenset(
    """
    autopep8 bench biome black build check ci clang-format clippy compile dev dprint eslint flake8
    fmt format gofmt gofumpt goimports golangci-lint isort jest ktlint lint mocha mypy nextest nox
    phpunit playwright pre-commit prettier pylint pyright pytest rspec rubocop ruff rustfmt serve
    shfmt start test tests tox tsc typecheck unittest vet vitest yapf
    """.split()  # noqa: SIM905
)
# What these run is named by their next word, as in `uv run python -m pytest`.
_LAUNCHERS = frozenset(
    """
    bash bun bundle bunx cargo deno dlx dotnet exec go gradle gradlew hatch just make mix mvn npm
    npx pdm pipenv pnpm poetry python python3 run sh task uv uvx xargs yarn
    """.split()  # noqa: SIM905
)
_GIT_BRINGS = frozenset(
    """
    bisect checkout cherry-pick clone merge pull rebase reset restore revert stash submodule switch
    worktree
    """.split()  # noqa: SIM905
)


def may_generate(command: str) -> bool:
    """False also if it brings files from git, since what it wrote cannot be told from those."""
    if len(command) > command_line.COMMAND_LIMIT:
        return False
    simple = filter(None, map(command_line.program_of, command_line.simple_commands(command)))
    commands = [_launched(words) for words in simple]
    redirects = ">" in command
    return not any(map(_brings, commands)) and any(_is_opaque(w, redirects) for w in commands)


def _launched(words: list[str]) -> list[str]:
    for at, word in enumerate(words):
        if not (word in _LAUNCHERS or word.startswith("-")):
            # `npm install` is no program of that name, but it is as unknown as one.
            return [word.rpartition("/")[2], *words[at + 1 :]]
    return words


def _brings(words: list[str]) -> bool:
    program, *rest = words
    if program == "git":
        makes_branch = len(rest) == 3 and rest[1].lower() in ("-b", "-c", "-qb", "-qc")
        return not (makes_branch or _GIT_BRINGS.isdisjoint(rest))
    return program == "jj" or (program in ("gh", "glab") and "checkout" in rest)


def _is_opaque(words: list[str], redirects: bool) -> bool:
    program, *rest = words
    if program in ("git", "gh", "glab"):
        return "apply" in rest
    if program == "cat":
        return redirects and sum(not word.startswith(("-", "/dev/")) for word in rest) > 1
    if program == "find":
        return any(word.startswith("-exec") for word in rest)
    if program in ("sed", "gsed", "awk", "gawk"):
        return "-f" in rest
    # A project's scripts have names such as `test:unit` and `lint.sh`.
    return not (program in _PLAIN or program.partition(":")[0].partition(".")[0] in _CHECKS)
