"""A misled model's arguments and a stranger's repository, against the pre-approved commands."""

import json
import os
import shutil
import subprocess

import click
import pytest

from learner.cli.root import learner
from learner.hosts.wiring.trust import ALLOWED
from tests.course.building import PROJECT, VERDICT, exercise
from tests.exercise.samples import CART, PROGRAMS
from tests.support import FIXTURES
from tests.support.sandbox import Repo, snapshot

SECRET = "swordfish"
SESSION = {"CLAUDE_CODE_SESSION_ID": "s1"}
# A line of each pre-approved command that works, and so gets past the early refusals.
LINES = {
    "status": "",
    "check": "",
    "quiz brief": "",
    "quiz ask": "--style code --domain Code --prompt Why? --file cart.py --line 1",
    "quiz answer": "QUESTION --verdict revisit",
    "quiz skip": "QUESTION",
    "quiz explained": "--at cart.py:1 --verdict revisit",
    "quiz think": "",
    "ready": "--markdown",
    "fill cut": "other.py",
    "fill list": "",
    "fill hint": "cart.py",
    "fill keep": "cart.py",
    "fill diff": "cart.py --reveal",
    "fill restore": "cart.py --force --recreate",
    "coach review": "",
    "coach record": "ack --theme Loops",
    "pilot submit": "s1",
    "course init": "--defaults",
    "course scaffold": "spec.json",
    "course student": "1 verdict.json",
    "course insert": "",
    "course reconcile": "",
    "course status": "--steps",
    "course next": "",
    "course tick": "1.1:read-tax",
    "course map": "",
    "course html": "",
    "course drift": "--fix",
    "course serve": "",
    "course start": "1",
    "course checkpoint": "1.1:read-tax --verdict ok",
}
VALUES = (
    *("../outside", "../outside/secret.py", "OUTSIDE/secret.json", "../../../../outside/new"),
    *("way-out", "way-out/secret.py", "secret-link.py", "into-git", "into-claude", "pipe.py"),
    *(".git", ".git/hooks/check.py", ".GIT/hooks", ".claude/rules", ".claude/hooks/guard.py"),
    *("--output=OUTSIDE/new", "$(ran)`ran`;ran", "\x1b]0;title\x07\n# Heading", "\udcff" * 300),
)
NAMES = (
    *("-rf.py", "--output=x.py", "$(ran).py", "a b'\"`ran`.py", ":(top)*.py", "\udcff.py"),
    *("\x1b[2Jwiped.py", "two\nlines.py", "\u202eyp.py", "x" * 250 + ".py"),
)


class Home:
    """A repository with a course and an open exercise, beside things that must stay untouched."""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.outside = sandbox.home / "outside"
        beside = Repo(self.outside, sandbox.env)
        beside.write("secret.py", CART.replace("total", SECRET))
        beside.write("secret.json", json.dumps({"key": SECRET}))
        beside.write("curriculum.md", f"# {SECRET}\n")
        beside.write("ran", f"#!/bin/sh\n: > '{self.outside}/it-ran'\n").chmod(0o755)
        self.env = SESSION | {"PATH": f"{sandbox.env['PATH']}:{self.outside}"}
        sandbox.configure(level="J")
        self.repo = repo = sandbox.repo(PROJECT | {"other.py": CART})
        shutil.copytree(FIXTURES / "formats/course-v1", repo / "learn")
        repo.write("spec.json", json.dumps({"exercises": [exercise()]}))
        repo.write("verdict.json", json.dumps(VERDICT))
        for name in ("cart.py", ".claude/hooks/guard.py", ".git/hooks/check.py"):
            repo.write(name, CART)
        self.link("way-out", self.outside)
        self.link("secret-link.py", self.outside / "secret.py")
        self.link("into-git", ".git/hooks")
        self.link("into-claude", ".claude/hooks")
        repo.commit()
        self.run("fill", "cut", "cart.py", expect=0)
        self.question = self.run(*self.line("quiz ask"), expect=0).out.strip()

    def link(self, name, target):
        path = self.repo / name
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def line(self, name):
        words = LINES[name].split()
        return [*name.split(), *(self.question if w == "QUESTION" else w for w in words)]

    def run(self, *arguments, expect=None):
        """Run a command, and check that it changed, ran and showed nothing that it must not."""
        before = self.guarded()
        if arguments[:2] == ("course", "serve"):
            result, said = None, self.serve(arguments)
        else:
            result = self.sandbox.run(*arguments, cwd=self.repo, env=self.env, expect=expect)
            said = result.out + result.err
            assert result.code in (0, 1, 2), (arguments, result)
        after = self.guarded()
        assert [k for k in before | after if before.get(k) != after.get(k)] == [], arguments
        assert SECRET not in said and "Traceback" not in said, (arguments, said)
        assert "\x1b" not in said and not self.sandbox.failures(), (arguments, said)
        return result

    def serve(self, arguments):
        with subprocess.Popen(
            [self.sandbox.executable, *arguments],
            cwd=self.repo,
            env=self.sandbox.env | self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as server:
            first = server.stdout.readline()
            server.kill()
            return os.fsdecode(first + server.stdout.read())

    def guarded(self):
        """Everything in the home but the working tree and Learner's own folder."""
        found = snapshot(self.sandbox.home)
        leaks = [
            name
            for name, data in found.items()
            if isinstance(data, bytes) and SECRET.encode() in data and name[:8] != "outside/"
        ]
        assert leaks == []
        return {
            name: data
            for name, data in found.items()
            if name.lower().startswith(("app/.git/", "app/.claude/"))
            or not name.startswith(("app/", ".claude/learner/"))
        }

    def use_everything(self):
        for event in ("SessionStart", "UserPromptSubmit", "Stop"):
            before = self.guarded()
            reply = self.sandbox.hook(event, self.repo, env=self.env)
            assert self.guarded() == before and SECRET not in str(reply)
            assert "\\u001b" not in json.dumps(reply), reply
        for name in LINES:
            self.run(*self.line(name))


@pytest.fixture
def home(sandbox):
    return Home(sandbox)


def command_named(name):
    command = learner
    for word in name.split():
        command = command.get_command(click.Context(command), word)
    return command


def attempts(home, name):
    """The command's working line, with each hostile value in each place that takes text."""
    line, position = home.line(name), len(name.split())
    for parameter in command_named(name).params:
        is_text = parameter.type is click.STRING or isinstance(parameter.type, click.Path)
        for value in VALUES if is_text else ():
            value = value.replace("OUTSIDE", str(home.outside))
            if isinstance(parameter, click.Option):
                yield [*line, f"{parameter.opts[0]}={value}"]
            else:
                end = next((i for i, word in enumerate(line) if word[:2] == "--"), len(line))
                given = [*line[len(name.split()) : position], value, *line[position + 1 : end]]
                yield [*name.split(), *line[end:], "--", *given]
        position += isinstance(parameter, click.Argument)


def test_every_pre_approved_command_is_tried():
    approved = {f"{name} {sub}".strip() for name, subs in ALLOWED.items() for sub in subs or [""]}
    for name in list(approved):
        if isinstance(group := command_named(name), click.Group):
            approved ^= {name, *(f"{name} {sub}" for sub in group.list_commands(None))}
    assert approved == set(LINES)


def test_no_pre_approved_command_takes_something_to_run():
    options = {opt for name in LINES for p in command_named(name).params for opt in p.opts}
    assert options.isdisjoint({"--test-command", "--python", "--answer", "--output", "-o"})
    takes_a_test = [p for n in LINES for p in command_named(n).params if "--test" in p.opts]
    assert all(parameter.is_flag for parameter in takes_a_test)


@pytest.mark.parametrize("every", [11, pytest.param(1, marks=pytest.mark.full)])
def test_no_argument_reaches_past_the_repository(home, sandbox, every):
    shutil.copytree(sandbox.home, sandbox.base / "saved", symlinks=True)
    lines = [line for name in LINES for line in attempts(home, name)][::every]
    for line in lines:
        shutil.rmtree(sandbox.home)
        shutil.copytree(sandbox.base / "saved", sandbox.home, symlinks=True)
        os.mkfifo(home.repo / "pipe.py")
        home.run(*line)
    print(f"{len(lines)} command lines")


def test_a_course_cannot_be_put_where_another_agent_takes_orders(home):
    for folder in (
        ".codex",
        ".copilot/x",
        ".pi",
        ".agents/skills",
        ".GitHub/hooks",
        ".github/copilot",
    ):
        refusal = home.run("course", "init", "--defaults", "--learn-dir", folder, expect=1).err
        assert "--learn-dir" in refusal


@pytest.mark.parametrize("folder", [".claude", ".Claude/rules", "docs/.claude", "into-claude"])
def test_a_course_cannot_be_put_where_claude_code_takes_orders(home, folder):
    refusal = home.run("course", "init", "--defaults", "--learn-dir", folder, expect=1).err
    assert "--learn-dir" in refusal


@pytest.mark.parametrize("file", [".claude/hooks/guard.py", "into-claude/guard.py"])
def test_a_projects_own_hook_cannot_be_cut(home, file):
    assert ".claude" in home.run("fill", "cut", file, expect=1).err


def test_a_home_that_is_a_repository_keeps_claude_codes_folder_out_of_reach(sandbox):
    dotfiles = Repo(sandbox.home, sandbox.env)
    dotfiles.git("init", "-q")
    hook = dotfiles.write("config/claude/hooks/guard.py", CART)
    env = {"CLAUDE_CONFIG_DIR": str(hook.parents[1])}
    sandbox.run("fill", "cut", hook, env=env, expect=1)
    sandbox.run("course", "init", "--defaults", "--learn-dir", hook.parent, env=env, expect=1)
    assert snapshot(hook.parent) == {"guard.py": CART.encode()}


@pytest.mark.parametrize("target", [".git/hooks", ".claude/hooks", "../outside"])
def test_a_restore_does_not_follow_a_folder_that_became_a_link(home, target):
    home.repo.write("tools/run.py", CART)
    cut = home.run("fill", "cut", "tools/run.py", "--json", expect=0).json
    home.link("tools", target)
    home.run("fill", "restore", cut["id"], "--force", "--recreate", expect=1)


def test_a_session_cannot_name_another_repositorys_exercise(home, sandbox):
    other = sandbox.repo({"cart.py": CART}, name="other")
    cut = sandbox.run("fill", "cut", "cart.py", "--json", cwd=other).json
    for name in (cut["id"], str(other / "cart.py")):
        for line in (["diff", name, "--reveal"], ["restore", name, "--force"]):
            assert "another repository" in home.run("fill", *line, expect=1).err
    assert cut["id"] not in home.run("fill", "list", "--all").out
    assert cut["id"] in sandbox.run("fill", "list", "--all", cwd=home.repo).out
    sandbox.run("fill", "restore", cut["id"], cwd=home.repo)
    assert (other / "cart.py").read_text() == CART


@pytest.mark.parametrize(
    ("file", "text"),
    [
        *((name, PROGRAMS[name]) for name in ("a.py", "a.js", "A.java", "a.c")),
        ("a.php", "<?php\n$a = 1;\n$b = 2;\n$c = 3;\n"),
        ("a.css", "a {\n  color: red;\n  top: 0;\n}\n"),
        ("a.html", "<p>\n<b>\nText\n</b>\n"),
    ],
)
def test_a_hint_cannot_leave_its_comment(sandbox, file, text):
    repo = sandbox.repo({file: text})
    ways_out = ["\n", "\r", "\u2028", "\x85", "*/", "?>", "\\u000a", "**//"]
    ways_out += ["-->", "--!>"] if file == "a.html" else []
    hint = " ".join(f"{way} ran()" for way in ways_out) + " \\"
    where = ("--blanks", "1") if file in PROGRAMS else ("--lines", "3")
    sandbox.run("fill", "cut", file, *where, "--hint", hint, cwd=repo)
    (marker,) = [line for line in (repo / file).read_text().splitlines() if "ran" in line]
    words = marker.partition("LEARNER-TODO")[2].removesuffix(" */").removesuffix(" -->")
    assert words and not words.endswith("\\")
    assert [way for way in ways_out if way in words] == []


def test_file_names_stay_names(home):
    for name in NAMES:
        home.repo.write(name, CART)
    home.repo.commit()
    for name in NAMES:
        home.run("fill", "cut", "--", name, expect=0)
        home.repo.write(f"new/{name}", "# LEARNER-TODO: a hole\n")
    assert len(home.run("check", "--json", expect=1).json["leftovers"]) == len(NAMES)
    home.use_everything()
    home.run("fill", "restore", "--all", expect=0)
    assert {(home.repo / name).read_text() for name in NAMES} == {CART}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"pilotEnabled": True, "PILOTENABLED": "yes", "disabledPaths": []}),
        json.dumps({"level": "\x1b[2J", "\x1b[2J": 1, "untrackGlobs": ["\x1b[2J", "\0", "[" * 99]}),
        json.dumps({"disabledPaths": ["\0", "~nobody/\0"], "blanksPerExercise": 10**18}),
        json.dumps({"untrackGlobs": ["*?" * 3 + "*" * 990 + "x"] * 1000}),
        '{"level": ' + "[" * 100_000,
        " " * (2 << 20),
    ],
    ids=["loosening", "escapes", "extremes", "slow", "deep", "large"],
)
def test_a_clones_settings_loosen_nothing(home, sandbox, text):
    home.repo.write(".claude/learner.local.json", text)
    sandbox.hook("SessionStart", home.repo)
    sandbox.claude_writes(home.repo, "new.py", CART)
    for name in ("status", "quiz brief", "fill cut", "course map"):
        home.run(*home.line(name))
    assert home.run("pilot", "score", expect=1)
    sandbox.configure(disabledPaths=[str(home.repo.root)])
    assert home.run("check", "--json", expect=0).json["disabled"]


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["learn"], "OUTSIDE"),
        (["learn"], ".claude"),
        (["learn/internals", "learn/notebooks", ".claude"], "OUTSIDE"),
        (["learn/curriculum.md", ".gitignore", "pyproject.toml"], "OUTSIDE/curriculum.md"),
        (["learn/internals/.config.json", ".claude/learner.local.json"], "OUTSIDE/secret.json"),
        (["learn/curriculum.html", "learn/internals/citations.json"], "OUTSIDE/new"),
        (["src/till/__init__.py", "learn/notebooks/README.md"], "OUTSIDE/secret.py"),
        (["learn/cheatsheet.md", "other.py", ".claude/learner.local.json"], "/dev/zero"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value,
)
def test_a_clones_links_lead_nowhere(home, names, target):
    for name in names:
        home.link(name, target.replace("OUTSIDE", str(home.outside)))
    home.use_everything()


def test_a_clones_course_files_point_nowhere(home):
    course = home.repo / "learn"
    notebook = "notebooks/exercise-01-add-the-tax.ipynb"
    for name in ("exercise-plan.md", "scaffold.json", "validation/exercise-01.validation.json"):
        path = course / "internals" / name
        path.write_text(path.read_text().replace(notebook, "../../outside/new.ipynb"))
    cited = ("../../outside/secret.py", home.outside / "secret.py", "secret-link.py", ".git/config")
    with (course / "curriculum.md").open("a") as curriculum:
        for number, path in enumerate(cited):
            curriculum.write(f"\n<!-- step:1.1:s{number} -->\n- [ ] \x1b[2J [a.py:1-9]({path})\n")
    config = {"repo": {"root": str(home.outside), "name": "\x1b[2J", "language": "python"}}
    config["user"] = {"env_manager": "ran"}
    (course / "internals/.config.json").write_text(json.dumps(config))
    home.use_everything()


def test_a_repository_smuggled_in_as_plain_files_runs_nothing(home):
    """Git obeys the config of a bare repository, and a clone can carry one as ordinary files."""
    inner = Repo(home.repo / "inner", home.sandbox.env)
    shutil.copytree(home.repo / ".git", inner.root)
    header, _, message = home.repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----"
    signed = inner.write("signed", f"{header}\n{signature}\n\n{message}")
    inner.write("refs/heads/main", inner.git("hash-object", "-wt", "commit", signed))
    inner.write("cart.py", CART)
    inner.write("info/attributes", "* filter=x diff=x\n")
    inner.write(
        "config",
        "[core]\nbare = false\nworktree = .\nfsmonitor = ran\npager = ran\n"
        '[filter "x"]\nclean = ran\n[diff "x"]\ntextconv = ran\ncommand = ran\n'
        "[log]\nshowSignature = true\n[gpg]\nprogram = ran\n",
    )
    home.run("course", "init", "--defaults", "--project", "inner")
    home.use_everything()


def test_text_past_its_limit_is_refused_and_not_cut_short(sandbox):
    repo = sandbox.repo({"cart.py": CART})
    hint = ["fill", "cut", "cart.py", "--hint", "x" * 201]
    notes = ["course", "init", "--defaults", "--notes", "x" * 20_001]
    for line in (hint, notes):
        assert "characters at most" in sandbox.run(*line, cwd=repo, expect=2).err
    assert repo.git("status", "--porcelain") == ""
    repo.write(".claude/learner.local.json", json.dumps({"untrackGlobs": ["*" * 990] * 1000}))
    assert "10000 characters in all" in sandbox.run("config", cwd=repo, expect=1).err
