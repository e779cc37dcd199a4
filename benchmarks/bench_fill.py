"""Cutting an exercise in a 5,000-line file, against starting Python and importing click."""

from __future__ import annotations

import random
import re
import subprocess
from pathlib import Path
from string import ascii_lowercase

from benchmarks.harness import IMPORT_CLICK, LEARNER, Bench, Work

LINES = 5000
_BRACED = """\
  {declare} total = 0;
  for ({declare} index = 0; index < count; index++) {{
    if (prices[index] > limit && index % 2 == 0) {{
      total += discount(prices[index], limit);
    }}
  }}
  return total * count;
}}

"""
# For each file: what it starts with, a function of ten lines, and what it ends with.
_FILES = {
    "cart.py": (
        "",
        "def total_N(prices, limit):\n"
        '    """The sum of the prices over the limit."""\n'
        "    total = 0\n"
        "    for index, price in enumerate(prices):\n"
        "        if price > limit and index % 2 == 0:\n"
        "            total += discount(price, limit)\n"
        "    count = len(prices)\n"
        "    return total * count\n\n\n",
        "",
    ),
    "cart.ts": (
        "",
        "function total_N(prices: number[], count: number, limit: number): number {\n"
        + _BRACED.format(declare="let"),
        "",
    ),
    "Cart.java": (
        "class Cart {\n",
        "int total_N(int[] prices, int count, int limit) {\n" + _BRACED.format(declare="int"),
        "}\n",
    ),
    "cart.cpp": (
        "",
        "int total_N(const int *prices, int count, int limit) {\n" + _BRACED.format(declare="int"),
        "",
    ),
}


def measure(bench: Bench) -> None:
    repo = bench.home / "fill"
    bench.run("git", "init", "-q", str(repo))
    works = {"click": Work(IMPORT_CLICK, repo)}
    for name, (head, function, tail) in _FILES.items():
        body = "".join(_numbered(function, n) for n in range(LINES // 10))
        (repo / name).write_text(head + body + tail)
        works[f"{name}, named function"] = _cut(bench, repo, name, "--function", "total_250")
        works[f"{name}, Learner picks"] = _cut(bench, repo, name)
    times = bench.time(works, rounds=11)
    for label in list(works)[1:]:
        bench.report_ratio(
            f"fill cut {label} / import click", times[label], times["click"], at_most=3
        )


def _numbered(function: str, number: int) -> str:
    """With variables of its own, since code that a neighbour gives away is not cut."""
    chooser = random.Random(number)
    for name in ("prices", "limit", "total", "discount", "count"):
        function = re.sub(rf"\b{name}\b", "".join(chooser.sample(ascii_lowercase, 6)), function)
    return function.replace("_N", f"_{number}")


def _cut(bench: Bench, repo: Path, *arguments: str) -> Work:
    def restore() -> None:
        command = [LEARNER, "fill", "restore", "--all"]
        subprocess.run(command, cwd=repo, env=bench.env, check=True, capture_output=True)

    command = [LEARNER, "fill", "cut", *arguments]
    return Work(command, repo, before=restore, check=lambda output: b"Cut 2 holes" in output)
