"""The probe's `learner.__main__`: runs the code that the first line of stdin holds as a string."""

import sys


def main():
    code = eval(sys.stdin.readline())
    exec(code, {"report": lambda value: print(ascii(value), flush=True), "sys": sys})
