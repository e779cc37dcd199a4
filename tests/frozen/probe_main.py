"""Stands in for `learner.__main__` in the probe: an executable that runs the Python on its stdin."""

import sys


def main():
    exec(sys.stdin.buffer.read(), {"__name__": "probe"})
