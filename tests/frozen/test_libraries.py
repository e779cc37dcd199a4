import http.server
import json
import shutil
import ssl
import sys
import threading
import zipfile

import pytest
import trustme

from learner.frozen import libraries
from tests.support import ROOT

GLIBC = """
    ld-linux-x86-64.so.2 libc.so.6 libdl.so.2 libm.so.6 libpthread.so.0 librt.so.1 libutil.so.1
"""

CHECK_ALL = """
    from learner.frozen.shortcuts import preload_orjson
    preload_orjson()
    from learner.frozen.libraries import check_all
    report(check_all())
"""

STANDARD_LIBRARY = """
    argparse ast asyncio base64 bisect calendar concurrent.futures configparser contextvars csv
    ctypes dataclasses datetime decimal difflib email.utils fcntl filecmp fnmatch fractions getpass
    glob gzip hashlib heapq hmac html.parser http.client http.server importlib.metadata
    importlib.resources inspect ipaddress json logging mimetypes mmap pickle pkgutil platform
    plistlib pty queue random resource secrets select selectors shlex shutil signal socket sqlite3
    ssl statistics struct subprocess symtable sysconfig tarfile tempfile termios textwrap tokenize
    tomllib tty unicodedata urllib.request uuid webbrowser xml.etree.ElementTree zipfile zipimport
    zlib zoneinfo
"""


@pytest.fixture
def bare_machine(probe, sandbox):
    """Run code in a root that holds the probe and glibc 2.28: no Python, git, /proc or CA files."""
    root = sandbox.base / "root"
    (root / "tmp").mkdir(parents=True)
    shutil.copy(probe.executable, root)
    glibc = ROOT / "build/linux-x86_64/toolchain/x86_64-conda-linux-gnu/sysroot/lib64"
    assert (glibc / "libc-2.28.so").exists()
    (root / "lib64").mkdir()
    for name in GLIBC.split():
        shutil.copy(glibc / name, root / "lib64")
    command = ["unshare", "--map-root-user", f"--root={root}", "/learner"]
    env = {"HOME": "/tmp", "XDG_CACHE_HOME": "", "TMPDIR": "/tmp", "CLAUDE_CONFIG_DIR": "/tmp/c"}
    return lambda code: probe(code, command=command, env=env)


def test_every_library_works_with_only_glibc(bare_machine):
    assert bare_machine(CHECK_ALL) == []


def test_the_standard_library_works_with_only_glibc(bare_machine):
    code = f"""
        for name in {STANDARD_LIBRARY.split()}:
            __import__(name)
        import hashlib, zoneinfo
        report((
            hashlib.sha256(b"").hexdigest()[:8],
            "あ".encode("shift_jis"),
            str(zoneinfo.ZoneInfo("Europe/Oslo")),
        ))
    """
    assert bare_machine(code) == ("e3b0c442", b"\x82\xa0", "Europe/Oslo")


def test_the_checks_pass_outside_the_executable_too():
    assert libraries.check_all() == []


def test_a_broken_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "nh3", None)
    (problem,) = libraries.check_all()
    assert problem.startswith("nh3: ModuleNotFoundError")


class Greeter(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "9")
        self.end_headers()
        self.wfile.write(b'["hello"]')


def test_requests_speaks_tls_and_checks_the_certificate(probe, sandbox):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(sandbox.home / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    # libgit2 brings its own OpenSSL, and the two must get along in one process.
    code = """
        import pygit2, requests
        try:
            requests.get(sys.argv[1], timeout=30)
        except requests.exceptions.SSLError:
            report(requests.get(sys.argv[1], verify="ca.pem", timeout=30).json())
    """
    with http.server.HTTPServer(("127.0.0.1", 0), Greeter) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert probe(code, f"https://127.0.0.1:{server.server_port}/") == ["hello"]
        finally:
            server.shutdown()


def test_nbclient_runs_a_notebook_in_a_real_kernel(probe, sandbox):
    kernel = sandbox.home / "jupyter/kernels/real"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "Real"}))
    code = """
        import nbclient, nbformat, os
        os.dup2(os.open("kernel.log", os.O_WRONLY | os.O_CREAT), 2)
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("6 * 7")])
        nbclient.NotebookClient(notebook, kernel_name="real", timeout=60).execute()
        report(notebook.cells[0].outputs[0].data["text/plain"])
    """
    assert probe(code, env={"JUPYTER_PATH": str(sandbox.home / "jupyter")}) == "42"


def test_genanki_writes_a_deck(probe, sandbox):
    probe("""
        import genanki
        deck = genanki.Deck(1, "Deck")
        deck.add_note(genanki.Note(genanki.BASIC_MODEL, ["front", "back"]))
        report(genanki.Package(deck).write_to_file("deck.apkg"))
    """)
    with zipfile.ZipFile(sandbox.home / "deck.apkg") as deck:
        assert b"front\x1fback" in deck.read("collection.anki2")
