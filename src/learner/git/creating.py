"""The git commands that write. Each makes a new repository, in a folder of Learner's own."""

import os

from learner import process


def start_history(folder: str, sources: list[str]) -> bool:
    """One commit of these files. False if a step failed, and `.git` may be half made."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = _git("user.name=Learner", "user.email=", "gc.auto=0", "maintenance.auto=false")
    names = os.fsencode("\0".join(sources)) + b"\0"
    steps = ("init -q --template=", "update-index --add -z --stdin", "commit --allow-empty -mDrill")
    # After a failure, a further step could find a repository above.
    return all(
        process.run([*git, *step.split()], timeout=300, cwd=folder, env=env, stdin=names).ok
        for step in steps
    )


def clone(url: str, folder: str, authorities: str | None) -> str | None:
    """Fetch the latest commit, with no credentials. Returns why that failed, if it did."""
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_SSL_", "GIT_CONFIG_"))
    }
    env["GIT_TERMINAL_PROMPT"] = "0"
    if authorities:
        variable = "GIT_SSL_CAPATH" if os.path.isdir(authorities) else "GIT_SSL_CAINFO"
        env.setdefault(variable, authorities)
    git = _git("core.symlinks=false", f"core.hooksPath={os.devnull}", "credential.helper=")
    done = process.run([*git, "clone", "-q", "--depth=1", "--", url, folder], timeout=600, env=env)
    return None if done.ok else done.output.strip().rpartition("\n")[2][:200] or "it took too long"


def _git(*settings: str) -> list[str]:
    return ["git", "--literal-pathspecs", *(word for each in settings for word in ("-c", each))]
