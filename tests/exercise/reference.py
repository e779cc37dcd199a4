"""The guardrail's rule, worked out the slow way with plain git commands and regular expressions.

It shares no code with the product.
"""

import os
import re
import subprocess

HOLE = re.compile(rb"(//|#|--|;|/\*|<!--)[ \t]*LEARNER-TODO")
SPAN = re.compile(rb"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)")


def leftovers(repo):
    word = ("-lzF", "-e", "LEARNER-TODO")
    # `--untracked` passes over a tracked file that an ignore rule matches.
    mentions = _names(repo, "grep", "--untracked", *word) | _names(repo, "grep", *word)
    marked = {p for p in mentions if _is_plain(repo, p) and _has_hole(p, (repo / p).read_bytes())}
    in_head = {name.partition(":")[2] for name in _names(repo, "grep", *word, "HEAD")}
    committed = {p for p in in_head if _has_hole(p, _bytes(repo, "cat-file", "blob", f"HEAD:{p}"))}
    blobs = {row.split()[2] for row in _names(repo, "ls-tree", "-rz", "HEAD")}
    return sorted(
        path
        for path in marked - committed
        if repo.git("hash-object", "--", path).strip() not in blobs
    )


def _is_plain(repo, path):
    return os.path.realpath(repo / path) == str(repo / path) and (repo / path).is_file()


def _has_hole(path, content):
    if not path.endswith(".md"):
        return bool(HOLE.search(content))
    fenced = False
    for line in content.splitlines():
        fenced ^= line.startswith(b"```")
        if HOLE.search(line if fenced else SPAN.sub(b"x", line)):
            return True
    return False


def _names(repo, *arguments):
    return set(repo.git(*arguments, check=False).split("\0")[:-1])


def _bytes(repo, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=repo, env=repo.env)
