"""The command line of scripts/build."""

import argparse
import sys
from pathlib import Path

from freeze.executable import build
from freeze.stages import CHECKOUT, BuildError
from freeze.targets import TARGETS, this_machine


def main() -> None:
    parser = argparse.ArgumentParser("scripts/build", description="Build the Learner executable.")
    parser.add_argument("--target", default=this_machine(), help=", ".join(TARGETS))
    parser.add_argument(
        "--output",
        type=Path,
        help="the folder to write into (default: dist, or dist/TARGET for another machine)",
    )
    parser.add_argument(
        "--main", type=Path, help="for tests: a file to freeze in place of learner/__main__.py"
    )
    arguments = parser.parse_args()
    if arguments.target not in TARGETS:
        parser.error(f"cannot build for {arguments.target}, only for {', '.join(TARGETS)}")
    if arguments.main and not arguments.output:
        parser.error("--main needs --output, so that dist/learner stays the real one")

    target = TARGETS[arguments.target]
    output = arguments.output or CHECKOUT / "dist" / (target.name if target.is_foreign else "")
    try:
        build(target, output, arguments.main)
    except BuildError as error:
        sys.exit(str(error))


main()
