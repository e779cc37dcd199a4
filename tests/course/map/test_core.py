"""What brings a module into the first reads. benchmarks/maps has the real projects."""

import pytest

from tests.course.map.test_map import mapped, paths
from tests.course.map.test_reading import module

# Ten modules that are alike in all but name, behind one way in. The last by name loses every tie.
PARTS = [f"part{letter}" for letter in "abcdefghi"]


def shelf(last):
    names = [*PARTS, last]
    return {
        "package.json": '{"name": "shelf", "main": "shelf.ts"}',
        "shelf.ts": module("Shelf", *(f"./{name}" for name in names)),
        **{f"{name}.ts": module(name.title()) for name in names},
    }


def order(sandbox, repo):
    return paths(mapped(sandbox, repo)["reading_order"])


@pytest.mark.parametrize(("name", "place"), [("zebra", 10), ("scheduler", 1), ("config", 10)])
def test_a_name_tells_a_stage_of_the_work_from_a_side_matter(sandbox, name, place):
    assert order(sandbox, sandbox.repo(shelf(name))).index(f"{name}.ts") == place


def test_a_module_that_many_people_changed_comes_before_one_that_one_person_did(sandbox):
    repo = sandbox.repo(shelf("zebra"))
    for number in range(3):
        repo.commit({"partb.ts": module("Partb") + f"// {number}\n"})
        repo.write("zebra.ts", module("Zebra") + f"// {number}\n")
        repo.git("commit", "-qam", "Work", f"--author=A <{number}@example.invalid>")
    assert order(sandbox, repo)[1] == "zebra.ts"


def test_a_module_that_changes_with_the_way_in_comes_early(sandbox):
    files = shelf("zebra")
    repo = sandbox.repo(files)
    repo.commit({path: files[path] + "//\n" for path in ("shelf.ts", "zebra.ts")})
    assert order(sandbox, repo)[1] == "zebra.ts"


def test_a_large_module_that_the_way_in_never_reaches_comes_late(sandbox):
    files = shelf("zebra") | {"island.ts": module("Island") * 10}
    assert order(sandbox, sandbox.repo(files))[-1] == "island.ts"


def test_what_is_taken_from_a_large_barrel_is_told_by_its_name(sandbox):
    files = shelf("zebra") | {
        "parts.ts": "".join(f"export * from './{name}'\n" for name in [*PARTS, "zebra"]),
        "shelf.ts": "import { Zebra } from './parts'\n" + module("Shelf"),
    }
    found = mapped(sandbox, sandbox.repo(files))["reading_order"]
    assert found[1] == {"path": "zebra.ts", "why": "used by shelf.ts"}


def test_reading_starts_behind_a_wrapper_for_another_system_of_modules(sandbox):
    files = {
        "package.json": '{"name": "shelf", "exports": {"import": "./shelf.mjs"}}',
        "shelf.mjs": "import shelf from './shelf.js'\nexport const lend = shelf.lend\n",
        "shelf.js": "exports.lend = function () {}\n",
    }
    assert order(sandbox, sandbox.repo(files))[0] == "shelf.js"


def test_of_two_commands_reading_starts_at_the_outer_one(sandbox):
    files = {
        "pyproject.toml": '[project.scripts]\nask = "ask.run:main"\nadd = "ask.add.run:main"\n',
        "ask/run.py": "from ask import send\ndef main(): ...\n",
        "ask/add/run.py": "from ask import run\ndef main(): ...\n",
        "ask/send.py": "def send(): ...\n",
    }
    assert order(sandbox, sandbox.repo(files))[0] == "ask/run.py"


def test_a_main_among_the_helpers_is_not_the_way_in(sandbox):
    top = "src/main/java/org/pool"
    files = {
        f"{top}/Pool.java": "package org.pool;\npublic class Pool {}\n",
        f"{top}/util/Weaver.java": "class Weaver { static void main(org.pool.Pool p) {} }\n",
    }
    assert order(sandbox, sandbox.repo(files))[0] == f"{top}/Pool.java"


@pytest.mark.parametrize("stray", [".fixer.php", "logo.js"])
@pytest.mark.parametrize("main", ["Lender", "Reader"])
def test_with_no_entry_point_reading_starts_at_the_type_that_the_readme_names(sandbox, stray, main):
    files = {
        stray: "<?php\n" * stray.endswith("php") + "f();\n" * 200,
        "README.md": f"Make a `new {main}()`.\n",
        "src/Shelf/Book.php": "<?php\nclass Book {}\n",
        "src/Shelf/Lender.php": "<?php\nclass Lender { public Book $book; }\n",
        "src/Shelf/Reader.php": "<?php\nclass Reader { public Book $book; }\n",
    }
    assert order(sandbox, sandbox.repo(files))[0] == f"src/Shelf/{main}.php"


def test_a_library_for_logging_starts_at_its_logger(sandbox):
    files = {
        "note/__init__.py": "from . import _defaults, _logger\n",
        "note/_defaults.py": "LEVEL = 1\n",
        "note/_logger.py": "from . import _defaults\nclass Logger: ...\n" + "x = 1\n" * 50,
    }
    assert order(sandbox, sandbox.repo(files))[0] == "note/_logger.py"


def test_a_package_is_not_entered_through_its_stand_in_for_browsers(sandbox):
    files = {
        "package.json": '{"exports": {"browser": "./browser.js", "default": "./socket.js"}}',
        "browser.js": "exports.open = function () {}\n",
        "socket.js": "exports.open = function () {}\n",
    }
    assert order(sandbox, sandbox.repo(files))[0] == "socket.js"
