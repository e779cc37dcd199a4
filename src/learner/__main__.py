"""Picks the hook or the command line from argv, before any other import."""

import sys


def main() -> None:
    name = sys.argv[0].rpartition("/")[2]
    arguments = sys.argv[1:]
    if name in ("learner-install", "learner-uninstall"):
        arguments.insert(0, name.removeprefix("learner-"))

    from learner.frozen.shortcuts import preload_orjson, preload_uuid

    if arguments[:1] == ["hook"] and arguments[1:] not in (["--help"], ["-h"]):
        from learner.hook.dispatch import serve

        serve(arguments[1:])

    preload_orjson()
    preload_uuid()
    from learner import hosts
    from learner.cli.root import run

    hosts.enter()
    sys.exit(run(arguments))


if __name__ == "__main__":
    main()
