"""Build steps that run again only when their inputs change."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
TOOLS = CHECKOUT / ".tools" / "bin"

_CLUTTER = frozenset({"__pycache__", "node_modules", ".DS_Store"})


class BuildError(Exception):
    """A failure whose message says all that the person building needs."""


@dataclass(frozen=True)
class Stage:
    """A finished step: where its products are, and a digest of all that went into them."""

    folder: Path
    key: str


def stage(
    folder: Path, inputs: Iterable[Stage | Path | str], make: Callable[[Path], None]
) -> Stage:
    """Have `make` fill an empty `folder`, unless it has done so from the same inputs.

    The file that defines `make` always counts as an input.
    """
    key = _digest([Path(make.__code__.co_filename), *inputs])
    stamp = folder.with_name(folder.name + ".key")
    if not (folder.is_dir() and stamp.exists() and stamp.read_text() == key):
        started = time.monotonic()
        # scripts/install reads these lines, to show progress and to name a stage that fails.
        print(f"==> {folder.name}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        stamp.write_text(key)
        print(f"built {folder.name} in {time.monotonic() - started:.1f} s", file=sys.stderr)
    return Stage(folder, key)


def files_under(path: Path) -> list[Path]:
    """List a folder's files in a fixed order. A file lists as itself, a missing path as nothing."""
    if path.is_file():
        return [path]
    found = []
    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name not in _CLUTTER]
        found += [Path(parent, name) for name in names if name not in _CLUTTER]
    return sorted(found)


def run(*command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    """Run a tool quietly and return its output. If it fails, the error holds all that it said."""
    try:
        done = subprocess.run(
            command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True
        )
    except FileNotFoundError:
        raise BuildError(f"{command[0]} was not found; see docs/building.md.") from None
    if done.returncode:
        raise BuildError(f"{done.stdout}{done.stderr}\n{Path(command[0]).name} failed.")
    return done.stdout


def _digest(inputs: Iterable[Stage | Path | str]) -> str:
    digest = hashlib.sha256()
    for item in inputs:
        if isinstance(item, Path):
            for file in files_under(item):
                digest.update(f"{file}\0{os.access(file, os.X_OK)}\0".encode())
                digest.update(hashlib.sha256(file.read_bytes()).digest())
        else:
            digest.update(f"{item.key if isinstance(item, Stage) else item}\0".encode())
    return digest.hexdigest()
