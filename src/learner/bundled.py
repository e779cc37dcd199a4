"""The files that ship with Learner: skills/, hooks/, extensions/, web/ and package.json."""

import os
import sys

from learner import caller


def path(name: str) -> str:
    """The real path of a shipped file or folder, named as in the checkout: `web/base.css`."""
    if getattr(sys, "frozen", False):
        from learner.frozen.cache import unpack_group

        return os.path.join(unpack_group("bundled"), name)
    package = os.path.dirname(os.path.abspath(__file__))
    in_wheel = os.path.join(package, "_bundled")
    checkout = os.path.dirname(os.path.dirname(package))
    return os.path.join(in_wheel if os.path.isdir(in_wheel) else checkout, name)


def text(name: str) -> str:
    with open(path(name), encoding="utf-8") as file:
        return caller.phrase(file.read()) if name.startswith("skills/") else file.read()
