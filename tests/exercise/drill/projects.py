"""Small projects with tests, and what the tests of drills do to them."""

import os
from pathlib import Path

CART = '''\
"""Prices."""


def shipping(total, free_from):
    if total >= free_from:
        return 0
    return 5


def change(paid, price):
    return paid - price
'''
CART_TESTS = """\
import unittest

from shop import cart


class Cart(unittest.TestCase):
    def test_limit(self):
        self.assertEqual([cart.shipping(n, 50) for n in (49, 50, 51)], [5, 0, 0])

    def test_rest(self):
        self.assertEqual(cart.change(10, 3), 7)
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "tests/__init__.py": "",
    "tests/test_cart.py": CART_TESTS,
    ".gitignore": ".venv\nnode_modules\n.env\n__pycache__\n",
}
UNITTEST = "python3 -m unittest"


def start(sandbox, repo, *arguments, **options):
    drill = sandbox.run("drill", "start", "--json", *arguments, cwd=repo, **options).json
    return drill, Path(drill.get("folder", ""))


def differing(repo, folder):
    """The project's files that are not the same in the copy."""
    names = repo.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")[:-1]
    files = [name for name in names if (repo / name).is_file() and not (repo / name).is_symlink()]
    return [name for name in files if (repo / name).read_bytes() != (folder / name).read_bytes()]


def fix(repo, folder):
    (name,) = differing(repo, folder)
    (folder / name).write_bytes((repo / name).read_bytes())
    return name


def traces(folder):
    """Changes with any write below a folder, even one that was undone."""
    paths = [
        os.path.join(parent, name)
        for parent, folders, files in os.walk(folder)
        for name in (*folders, *files, ".")
    ]
    return {path: os.lstat(path).st_ctime_ns for path in paths}


def drill_folders(sandbox):
    return [path for path in (sandbox.data / "drills").glob("*") if path.is_dir()]
