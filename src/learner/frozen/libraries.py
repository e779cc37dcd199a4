"""Gives every library one small real job, to show that it works in this copy of Learner."""

import importlib
import tempfile
from collections.abc import Callable
from functools import partial

from learner.syntax import languages


def check_all() -> list[str]:
    """Return one line for each library that fails. Uses no network, and leaves no file behind."""
    problems = []
    checks: dict[str, Callable[[], bool]] = {check.__name__[1:]: check for check in _CHECKS}
    checks |= {f"tree-sitter-{name}": partial(_grammar, name) for name in languages.REGISTRY}
    for name, check in checks.items():
        try:
            if not check():
                problems.append(f"{name}: it gave a wrong result")
        except Exception as error:
            problems.append(f"{name}: {type(error).__name__}: {error}")
    return problems


def _click() -> bool:
    import click

    command = click.Command("add", params=[click.Argument(["n"], type=int)], callback=lambda n: n)
    return bool(command.main(["7"], "add", standalone_mode=False) == 7)


def _orjson() -> bool:
    import orjson

    return orjson.dumps(orjson.loads('{"é": [1]}')) == '{"é":[1]}'.encode()


def _pygit2() -> bool:
    import pygit2

    from learner.frozen.shortcuts import open_repository

    with tempfile.TemporaryDirectory() as folder:
        blob = pygit2.init_repository(folder).create_blob(b"text")
        return open_repository(folder).revparse_single(str(blob)).read_raw() == b"text"


def _requests() -> bool:
    import ssl

    import requests
    from requests.utils import DEFAULT_CA_BUNDLE_PATH

    authorities = ssl.create_default_context(cafile=DEFAULT_CA_BUNDLE_PATH).get_ca_certs()
    request = requests.Request("GET", "https://bücher.example/").prepare()
    return bool(authorities) and request.url == "https://xn--bcher-kva.example/"


def _nbformat() -> bool:
    nbformat = importlib.import_module("nbformat")  # Its functions have no annotations.
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")])
    nbformat.validate(notebook)
    return bool(nbformat.reads(nbformat.writes(notebook), 4) == notebook)


def _nbclient() -> bool:
    import zmq
    from jupyter_client.provisioning.factory import KernelProvisionerFactory
    from nbclient import NotebookClient

    NotebookClient(importlib.import_module("nbformat").v4.new_notebook())
    with zmq.Context() as context, context.socket(zmq.PAIR) as a, context.socket(zmq.PAIR) as b:
        a.bind("inproc://check")
        b.connect("inproc://check")
        a.send(b"ping")
        carried = b.poll(5000) and b.recv() == b"ping"
    # Kernels are started through an entry point, which needs the libraries' metadata.
    provisioners = KernelProvisionerFactory().get_provisioner_entries()
    return bool(carried) and "local-provisioner" in provisioners


def _grammar(name: str) -> bool:
    from learner.syntax import parsing

    language = languages.named(name)
    root = parsing.parse(language, language.sample.encode()).root_node
    return root.child_count > 0 and not root.has_error


def _genanki() -> bool:
    import sqlite3

    import genanki

    deck = genanki.Deck(1, "Check")
    deck.add_note(genanki.Note(genanki.BASIC_MODEL, ["front", "back"]))
    database = sqlite3.connect(":memory:")
    genanki.Package(deck).write_to_db(database.cursor(), 0, iter(range(1, 9)))
    return database.execute("select flds from notes").fetchall() == [("front\x1fback",)]


def _markdown_it() -> bool:
    from markdown_it import MarkdownIt

    return bool(MarkdownIt().render("*a*") == "<p><em>a</em></p>\n")


def _nh3() -> bool:
    import nh3

    return nh3.clean("<b>a</b><script>b</script>") == "<b>a</b>"


def _packaging() -> bool:
    from packaging.requirements import Requirement

    return "1.5" in Requirement("a>=1,<2").specifier


def _fsrs() -> bool:
    from fsrs import Card, Rating, Scheduler

    card, log = Scheduler().review_card(Card(card_id=1), Rating.Good)
    return bool(card.due > log.review_datetime)


def _ruamel_yaml() -> bool:
    from ruamel.yaml import YAML

    return bool(YAML().load("a: [1]  # note") == {"a": [1]})


def _pygments() -> bool:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_for_filename

    return '"k">fn<' in highlight("fn f() {}", get_lexer_for_filename("a.rs"), HtmlFormatter())


_CHECKS = (
    *(_click, _orjson, _pygit2, _requests, _nbformat, _nbclient, _genanki, _markdown_it),
    *(_nh3, _packaging, _fsrs, _ruamel_yaml, _pygments),
)
