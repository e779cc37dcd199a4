"""Where reading starts, what comes last, and how large a project may be."""

import os
import pty
import subprocess
import termios

import pytest

from learner.course.map.codebase import MOST_FILES
from tests.course.map.test_map import APP, mapped, paths
from tests.support import FIXTURES


def module(name, *imports):
    used = "".join(f"import {{ {path.rpartition('/')[2]} }} from '{path}'\n" for path in imports)
    return f"{used}export class {name} {{\n" + "  step() {}\n" * 12 + "}\n"


def test_a_web_application_starts_where_its_app_is_made(sandbox):
    repo = sandbox.repo(
        {
            "app/__init__.py": "",
            "app/main.py": "from app import routes\napp = FastAPI()\n",
            "app/routes.py": "from app import models\ndef items(): ...\n",
            "app/models.py": "class Item: ...\n",
            "app/seed.py": "from app import models\nif __name__ == '__main__':\n    pass\n",
        }
    )
    found = mapped(sandbox, repo)
    assert found["entry_points"][0] == {"path": "app/main.py", "why": "starts the application"}
    assert paths(found["reading_order"])[:3] == ["app/main.py", "app/routes.py", "app/models.py"]


def test_a_library_starts_at_its_main_type_and_ends_with_its_helpers(sandbox):
    files = {
        "package.json": '{"name": "shelf", "main": "dist/index.js"}',
        "src/index.ts": "export * from './shelf'\nexport * from './adapter/lambda'\n",
        "src/shelf.ts": module("Shelf", "./router", "./utils/url"),
        "src/router.ts": module("Router", "./utils/url"),
        "src/utils/url.ts": module("Url"),
        "src/adapter/lambda.ts": module("Lambda", "../shelf", "../utils/url"),
        "src/__mocks__/disk.ts": module("Disk", "../shelf"),
        "benchmarks/run.ts": "#!/usr/bin/env node\n" + module("Run", "../src/shelf"),
    }
    found = mapped(sandbox, sandbox.repo(files))
    assert found["entry_points"][0] == {"path": "src/shelf.ts", "why": "the main type Shelf"}
    order = paths(found["reading_order"])
    assert order[:2] == ["src/shelf.ts", "src/router.ts"]
    assert set(order[2:4]) == {"src/utils/url.ts", "src/adapter/lambda.ts"}
    assert not {"src/__mocks__/disk.ts", "benchmarks/run.ts"} & set(order)


def test_an_adapter_that_the_product_calls_is_part_of_it(sandbox):
    files = {
        "package.json": '{"name": "ask", "main": "ask.ts"}',
        "ask.ts": module("Ask", "./adapters/http", "./utils"),
        "adapters/http.ts": module("Http", "../utils"),
        "utils.ts": module("Utils") * 20,
    }
    order = paths(mapped(sandbox, sandbox.repo(files))["reading_order"])
    assert order == ["ask.ts", "adapters/http.ts", "utils.ts"]


def test_reading_does_not_start_at_a_file_that_only_hands_on(sandbox):
    front = "from .client import *\ntry:\n    from .cli import main\nexcept ImportError:\n"
    files = {
        "pyproject.toml": '[project.scripts]\nask = "ask:main"\n',
        "ask/__init__.py": front + "    def main(): ...\n",
        "ask/client.py": "from . import models\nclass Client: ...\n" + "x = 1\n" * 50,
        "ask/models.py": "class Reply: ...\n",
        "ask/cli.py": "def main(): ...\n",
    }
    assert mapped(sandbox, sandbox.repo(files))["reading_order"][0]["path"] == "ask/client.py"


def test_a_shipped_java_class_is_no_test_whatever_its_name(sandbox):
    files = {f"src/{part}/java/TypeSpec.java": "class TypeSpec {}\n" for part in ("main", "it")}
    assert paths(mapped(sandbox, sandbox.repo(files))["modules"]) == ["src/main/java/TypeSpec.java"]


def test_a_java_library_is_not_entered_through_its_examples(sandbox):
    top = "src/main/java/org/soup"
    files = {
        f"{top}/Soup.java": "package org.soup;\npublic class Soup {}\n",
        f"{top}/examples/Links.java": "class Links { static void main(org.soup.Soup s) {} }\n",
    }
    found = mapped(sandbox, sandbox.repo(files, name="soup"))
    assert paths(found["reading_order"]) == [f"{top}/Soup.java"]


def test_a_go_library_starts_at_the_file_with_its_main_type(sandbox):
    files = {
        "go.mod": "module example.invalid/pflag\n",
        "bool.go": "package pflag\nfunc (f *FlagSet) Bool() { f.Var() }\n",
        "flag.go": "package pflag\ntype FlagSet struct{}\nfunc (f *FlagSet) Var() {}\n",
    }
    assert paths(mapped(sandbox, sandbox.repo(files))["reading_order"]) == ["flag.go", "bool.go"]


def test_a_monorepo_starts_in_the_package_that_the_others_use(sandbox):
    files = {}
    for name, used in {"admin": ["@s/engine"], "engine": [], "nuxt": ["@s/engine"]}.items():
        files[f"packages/{name}/package.json"] = f'{{"name": "@s/{name}"}}'
        files[f"packages/{name}/src/index.ts"] = module("Front", "./work", *used)
        files[f"packages/{name}/src/work.ts"] = module("Work")
    order = paths(mapped(sandbox, sandbox.repo(files))["reading_order"])
    assert order[:2] == ["packages/engine/src/index.ts", "packages/engine/src/work.ts"]


def test_past_its_size_the_map_names_the_way_out_and_the_page_does_without(sandbox):
    repo = sandbox.repo({f"app/{name}": text for name, text in APP.items()})
    (repo / "big").mkdir()
    for number in range(MOST_FILES):
        (repo / f"big/m{number}.py").touch()
    said = sandbox.run("course", "map", cwd=repo, expect=1).err
    assert "20,004 source files" in said and "--project" in said
    assert mapped(sandbox, repo, "--project", "app")["reading_order"][0]["path"] == "main.py"
    repo.write("learn/curriculum.md", "# Big\n")
    assert "--project" in sandbox.run("course", "html", cwd=repo).err
    assert "20,004 source files" in (repo / "learn/curriculum.html").read_text()


@pytest.mark.parametrize("size", [(24, 80), (0, 0)])
def test_a_terminal_is_shown_the_progress(sandbox, size):
    repo = sandbox.repo({f"m{number}.py": "" for number in range(60)})
    ours, theirs = pty.openpty()
    command = [sandbox.executable, "course", "map", "--json"]
    termios.tcsetwinsize(theirs, size)
    subprocess.run(command, cwd=repo, env=sandbox.env, stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"Reading the source: 50 of 60" in terminal.read(4096)


def _shelf_with_parts(sandbox):
    parts = [f"./part{number}" for number in range(10)]
    files = {f"src/{part[2:]}.ts": module(part[2:].title()) for part in parts}
    files["package.json"] = '{"name": "shelf", "main": "src/shelf.ts"}'
    files["src/shelf.ts"] = module("Shelf", *parts, "./utils/glue")
    files["src/utils/glue.ts"] = module("Glue")
    files["src/shelf.test.ts"] = module("Check", "./shelf")
    return sandbox.repo(files)


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b" \r\n\r\n"),
        lambda data: data.replace(b"src/", b"./src/") * 2,
    ],
)
def test_the_files_that_a_course_chose_are_read_first(sandbox, saved):
    repo = _shelf_with_parts(sandbox)
    assert not {"src/utils/glue.ts", "src/part9.ts"} & {
        *paths(mapped(sandbox, repo)["reading_order"])[:8]
    }
    repo.write(
        "learn/internals/core.txt", saved((FIXTURES / "formats/core-v1/core.txt").read_bytes())
    )
    order = mapped(sandbox, repo)["reading_order"]
    assert paths(order)[:4] == ["src/shelf.ts", "src/utils/glue.ts", "src/part9.ts", "src/part0.ts"]
    assert order[1]["why"] == "used by src/shelf.ts" and len(order) == 12
    assert "as learn/internals/core.txt begins it" in sandbox.run("course", "map", cwd=repo).out


def test_a_choice_that_is_no_module_is_named_and_passed_over(sandbox):
    repo = _shelf_with_parts(sandbox)
    guessed = mapped(sandbox, repo)["reading_order"]
    repo.write("learn/internals/core.txt", "src/gone.ts\nsrc/shelf.test.ts\n../../../etc/passwd\n")
    done = sandbox.run("course", "map", "--json", cwd=repo)
    assert done.json["reading_order"] == guessed
    said = " ".join(done.err.split())
    assert "core.txt:1: src/gone.ts cannot be a first read: the repository has no such" in said
    assert "core.txt:2: src/shelf.test.ts cannot be a first read: it is a test" in said
    assert "core.txt:3:" in said and "Correct the line" in said


def test_a_program_that_is_made_of_its_workspaces_crates_starts_at_its_main(sandbox):
    walk = "pub struct Walk;\n" + "pub fn step() {}\n" * 200
    repo = sandbox.repo(
        {
            "Cargo.toml": '[package]\nname = "seek"\n[workspace]\nmembers = ["crates/*"]\n',
            "src/main.rs": "use seek_core::Walk;\nfn main() {}\n",
            "crates/core/Cargo.toml": '[package]\nname = "seek-core"\n',
            "crates/core/src/lib.rs": walk,
        }
    )
    assert paths(mapped(sandbox, repo)["reading_order"]) == [
        "src/main.rs",
        "crates/core/src/lib.rs",
    ]


@pytest.mark.parametrize("marker", [{}, {"src/package.json": '{\n  "type": "module"\n}\n'}])
def test_a_script_beside_a_library_is_not_its_way_in(sandbox, marker):
    files = {
        "package.json": '{"name": "shelf", "main": "src/index.ts"}',
        "src/index.ts": "export * from './shelf'\n",
        "src/shelf.ts": module("Shelf"),
        "support/split.ts": "#!/usr/bin/env node\n" + module("Split", "../src/shelf"),
    }
    assert (
        paths(mapped(sandbox, sandbox.repo(files | marker))["reading_order"])[0] == "src/shelf.ts"
    )


def test_a_shim_is_not_the_way_in_though_the_front_imports_nothing_else(sandbox):
    files = {
        "package.json": '{"name": "shelf", "main": "index.mjs"}',
        "index.mjs": "import a from './lib/platform-shims/node.mjs'\nimport './build/a.js'\n",
        "lib/platform-shims/node.mjs": module("Shim"),
        "lib/factory.ts": module("Factory", "./command"),
        "lib/command.ts": module("Command"),
    }
    assert paths(mapped(sandbox, sandbox.repo(files))["reading_order"])[0] == "lib/factory.ts"
