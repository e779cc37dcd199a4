"""Runs each `bench_NAME.py` here, or the ones named, in a throwaway home of its own."""

import importlib
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Bench


def main(arguments: list[str]) -> int:
    repositories = [Path(word).resolve() for word in arguments if Path(word, ".git").exists()]
    chosen = [word for word in arguments if not Path(word, ".git").exists()]
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    if not set(chosen) <= set(known):
        print(f"usage: scripts/bench [{'|'.join(known)}]... [CLONE]...", file=sys.stderr)
        return 2
    missed = []
    for name in chosen or known:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="learner-bench-") as folder:
            bench = Bench(Path(folder).resolve(), repositories)
            importlib.import_module(f"benchmarks.bench_{name}").measure(bench)
            missed += bench.missed
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
