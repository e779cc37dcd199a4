import json

import pygit2
import pytest

from learner.frozen import shortcuts

PRELOAD = "from learner.frozen import shortcuts; shortcuts.preload_orjson(); import orjson"


def test_preloaded_orjson_handles_plain_data(probe):
    value = {"b": [1, 2.5, None, True], "a": "é\n"}
    code = f"{PRELOAD}; report(orjson.loads(orjson.dumps({value}, option=orjson.OPT_INDENT_2)))"
    assert probe(code) == value


def test_preloaded_orjson_reports_errors_as_json_does(probe):
    text = '{\n "é": 1,\n  oops}'
    code = f"""
        {PRELOAD}
        try:
            orjson.loads({text!r})
        except ValueError as error:
            report((type(error) is orjson.JSONDecodeError, error.lineno, error.colno, error.msg))
    """
    with pytest.raises(json.JSONDecodeError) as expected:
        json.loads(text)
    is_orjsons, line, column, message = probe(code)
    assert (is_orjsons, line, column) == (True, expected.value.lineno, expected.value.colno)
    assert message


@pytest.mark.parametrize("before", ["pass", "import dataclasses, datetime, enum, json, uuid"])
def test_the_real_modules_work_after_the_preload(probe, before):
    code = f"""
        {before}
        {PRELOAD}
        import dataclasses, datetime, enum, json, uuid
        report((
            json.dumps(dataclasses.astuple(dataclasses.make_dataclass("A", ["a"])(1))),
            enum.Enum("E", "a").a.name,
            datetime.datetime.strptime("2020", "%Y").year,
            uuid.NAMESPACE_DNS.version,
        ))
    """
    assert probe(code) == ("[1]", "a", 2020, 1)


def test_uuid_loads_without_platform_which_works_afterwards(probe):
    code = """
        import sys
        from learner.frozen.shortcuts import preload_uuid
        preload_uuid()
        import click, uuid
        is_loaded = "platform" in sys.modules
        from platform import python_implementation
        report((is_loaded, python_implementation(), uuid.uuid4().version))
    """
    assert probe(code) == (False, "CPython", 4)


def test_a_grammar_loads_without_importlib_resources_which_works_afterwards(probe):
    code = """
        import sys, tree_sitter_python
        is_loaded = "importlib.resources" in sys.modules
        from importlib.resources import files
        report((is_loaded, callable(files), bool(tree_sitter_python.language())))
    """
    assert probe(code) == (False, True, True)


def test_the_bare_repository_answers_without_the_package(probe, sandbox):
    repo = sandbox.repo({"src/a.py": "one\n", ".gitignore": "*.log\n"})
    repo.write("src/a.py", "two\n")
    repo.write("new.py", "")
    code = """
        from learner.frozen.shortcuts import open_repository
        repo = open_repository(".")
        commit = repo.revparse_single("HEAD")
        blob = commit.tree["src/a.py"]
        report((
            repo.status(),
            (blob.data, blob.filemode, repo.odb.read(blob.id)[1]),
            repo.git_object_lookup_prefix(commit.id).message,
            repo.lookup_reference("HEAD").target,
            repo.path_is_ignored("a.log"),
            {"pygit2", "enum", "ssl"}.isdisjoint(sys.modules),
        ))
    """
    status = pygit2.Repository(repo.root).status()
    blob = (b"one\n", 0o100644, b"one\n")
    assert probe(code, cwd=repo) == (status, blob, "Work\n", "refs/heads/main", True, True)


def test_the_whole_package_imports_after_the_shortcut(probe, sandbox):
    code = """
        from learner.frozen.shortcuts import libgit2_error, open_repository
        try:
            open_repository("/")
        except libgit2_error() as error:
            import pygit2
            (entry,) = pygit2.Repository(".").index
            kept_the_stand_in = [
                name for name, module in sys.modules.items()
                if type(getattr(module, "__dict__", {}).get("ssl")) is type(sys.implementation)
            ]
            report((type(error) is pygit2.GitError, entry.mode.name, kept_the_stand_in))
    """
    assert probe(code, cwd=sandbox.repo({"a": "a"})) == (True, "BLOB", [])


def test_outside_the_executable_the_ordinary_pygit2_serves(sandbox):
    assert isinstance(shortcuts.open_repository(str(sandbox.repo().root)), pygit2.Repository)
    assert shortcuts.libgit2_error() is pygit2.GitError
