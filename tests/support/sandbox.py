"""A throwaway home with a scrubbed environment, and real git repositories inside it."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Repo:
    def __init__(self, root, env):
        self.root = root
        self.env = env

    def __fspath__(self):
        return str(self.root)

    def __truediv__(self, name):
        return self.root / name

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *map(os.fspath, arguments)],
            cwd=self.root,
            env=self.env,
            capture_output=True,
            timeout=120,
        )
        assert not check or done.returncode == 0, done.stderr
        return os.fsdecode(done.stdout)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, files=None, message="Work"):
        for name, content in (files or {}).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)


class Sandbox:
    def __init__(self, base, executable, cache, home="home"):
        self.base = base
        self.executable = executable
        self.home = base / home
        self.claude_dir = self.home / ".claude"
        self.data = self.claude_dir / "learner"
        self.claude_dir.mkdir(parents=True)
        (base / "tmp").mkdir(exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.claude_dir),
            "XDG_CACHE_HOME": str(cache),
            "TMPDIR": str(base / "tmp"),
            "PATH": f"{executable.parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
        }

    def run(self, *arguments, cwd=None, stdin="", env=None, expect=0, timeout=120):
        """Run `learner ARGUMENTS`, and check its exit code unless `expect` is None."""
        done = subprocess.run(
            [self.executable, *(a if isinstance(a, Path | Repo) else str(a) for a in arguments)],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            capture_output=True,
            timeout=timeout,
        )
        result = Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))
        assert expect is None or result.code == expect, result
        assert "hit a bug" not in result.err, self.failures()
        return result

    def hook(self, event, cwd, session="s1", env=None, **fields):
        """Send one payload, check that the hook logged no failure, and return its reply.

        The test process stands in for the client: a session that it starts is running.
        """
        payload = {"hook_event_name": event, "session_id": session, "cwd": os.fspath(cwd)}
        logged = self.failures()
        result = self.run("hook", event, cwd=cwd, stdin=json.dumps(payload | fields), env=env)
        assert self.failures() == logged, self.failures()
        assert result.err == ""
        return result.json if result.out else {}

    def claude_writes(self, repo, name, content, session="s1", env=None, **fields):
        """Write a file and tell the hook, as Claude's Write tool does."""
        path = repo / name
        original = path.read_bytes().decode() if path.exists() else None
        repo.write(name, content)
        return self.hook(
            "PostToolUse",
            repo,
            session,
            env,
            tool_name="Write",
            tool_input={"file_path": str(path), "content": content},
            tool_response={"content": content, "originalFile": original},
            **fields,
        )

    def configure(self, **settings):
        path = self.claude_dir / "learner.json"
        stored = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(stored | settings))

    def repo(self, files=None, name="app", init=()):
        """A new repository with `files` committed; with no commit when there are none."""
        repo = Repo(self.home / name, self.env)
        repo.root.mkdir(parents=True)
        repo.git("init", "-q", "-b", "main", *init)
        if files:
            repo.commit(files)
        return repo

    def failures(self):
        log = self.data / "failures.log"
        return log.read_text() if log.is_file() else ""


def snapshot(folder):
    """Every file and link below a folder, with its bytes or target, to compare later."""
    return {
        str(path.relative_to(folder)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_symlink() or path.is_file()
    }
