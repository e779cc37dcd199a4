"""GitHub's documented failures, its large files, the token, proxies and certificates."""

import select
import socket
import socketserver
import ssl
import threading

import pytest
import trustme

from learner.sync import github, pulling
from learner.sync.refusal import Refusal
from tests.support.sandbox import snapshot
from tests.sync.server import TOKEN, GistServer, Reply, error
from tests.sync.support import SHELL_GIST, long_log

SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1772442900"}


@pytest.mark.parametrize(
    ("reply", "reason", "said"),
    [
        (
            Reply(401, {"message": f"Bad credentials {TOKEN}"}),
            "bad-token",
            "LEARNER_GITHUB_TOKEN is",
        ),
        (Reply(403, {"message": "Resource not accessible"}), "forbidden", "may write Gists"),
        (error(403, "Access blocked", block={"reason": "tos"}), "blocked", "sync use gist"),
        (error(410, "Gone"), "gone", "learner update"),
        (Reply(403, {"message": "Exceeded"}, SPENT), "rate-limited", "after 2026-03-02 09:15"),
        (Reply(403, {"message": "A secondary rate limit"}), "rate-limited", "in a minute"),
        (Reply(429, {}, {"Retry-After": "42"}), "rate-limited", "in 42 s"),
        (error(422, "Failed", errors=[{"message": "too big"}]), "rejected", "Failed: too big"),
        (Reply(503, b"<html>"), "server-error", "Try again later"),
        (Reply(200, b"<html>Sign in to the network</html>"), "bad-reply", "not GitHub's"),
    ],
)
def test_each_failure_is_explained_and_changes_nothing(desk, server, reply, reason, said):
    server.fail("POST", reply, times=9)
    assert desk.refused("push", "--yes") == reason and said in desk.said
    server.fail("GET", reply, times=9)
    assert desk.refused("pull") == reason and said in desk.said
    assert server.gists == {} and not (desk.data / "sync.json").exists()


def test_a_token_without_the_scope_is_told_from_a_deleted_gist(desk, laptop, server):
    desk.push()
    server.token_has_scope = False
    assert laptop.refused("pull") == "no-gist" and "gist scope" in laptop.said
    laptop.quiz("ok", "first")
    del laptop.env["LEARNER_GITHUB_TOKEN"]
    laptop.gh_says(f"echo {TOKEN}")
    assert laptop.refused("push", "--yes") == "forbidden" and "gh auth login" in laptop.said
    server.gists.clear()
    assert desk.refused("pull") == "not-found" and "was deleted" in desk.said


def test_sync_outlives_its_version_of_the_api(desk, laptop, server):
    server.retired_versions = ("2022-11-28",)
    desk.push("--cards")
    laptop.pull()
    assert laptop.facts() == desk.facts()


def test_files_that_come_as_base64_arrive_as_they_were_sent(desk, laptop, server):
    server.encoding = "base64"
    server.add({"notes.txt": "a"}, description=None)
    desk.push("--cards")
    laptop.pull()
    assert laptop.facts() == desk.facts()


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr(github, "TIMEOUT_SECONDS", 0.2)
    server.fail("GET", "hang")
    with pytest.raises(Refusal, match=r"no answer came in 0\.2 s"):
        pulling.pull(None, dry_run=False)
    assert len(server.requests) == 1


def test_the_token_comes_from_the_environment_or_else_from_gh(desk, server):
    desk.gh_says("echo wrong")
    desk.push()
    desk.env["LEARNER_GITHUB_TOKEN"] = f"{TOKEN}\nX-More: 1"
    assert desk.refused("pull") == "bad-token"
    del desk.env["LEARNER_GITHUB_TOKEN"]
    asked = f"auth token --hostname {server.api.removeprefix('http://')}"
    desk.gh_says(f'echo "A new release is out" >&2; [ "$*" = "{asked}" ] && echo {TOKEN}')
    desk.pull()
    # These belong to github.com, which the server is not. In a codespace gh would offer one.
    desk.gh_says('echo "$GITHUB_TOKEN"')
    assert desk.refused("pull", env={"GH_TOKEN": TOKEN, "GITHUB_TOKEN": TOKEN}) == "no-token"
    assert not any(TOKEN.encode() in data for data in snapshot(desk.home).values())


def test_the_token_and_the_record_never_follow_an_address_elsewhere(desk, server):
    server.inline_limit = 10
    (desk.home / ".netrc").write_text("machine 127.0.0.1 login me password other\n")
    desk.push()
    desk.pull()
    moved = Reply(307, b"", {"Location": f"{server.raw}/moved"})
    server.fail("PATCH", moved)
    assert desk.refused("push") == "rejected"
    (desk.home / ".netrc").unlink()
    server.fail("GET", moved)
    server.fail("GET", Reply(404, {}), "/moved")
    assert desk.refused("pull") == "not-found"
    elsewhere = [request for request in server.requests if not request.to_api]
    assert {"moved", "memory.md"} <= {request.path.split("/")[-1] for request in elsewhere}
    assert not any("authorization" in request.headers or request.body for request in elsewhere)


def test_an_address_that_would_expose_the_token_is_refused(monkeypatch):
    with pytest.raises(Refusal):
        github.GitHub().checked("file:///etc/passwd")
    # Making the client opens no connection.
    monkeypatch.setenv("LEARNER_GITHUB_API_URL", "http://gists.invalid")
    with pytest.raises(Refusal, match="not an https address"):
        github.GitHub()


def test_a_file_over_ten_megabytes_comes_by_git(desk, laptop, server):
    desk.write("events.jsonl", long_log(10_100_000))
    desk.push()
    server.fail("POST", "cut the reply", "git-upload-pack")
    assert laptop.refused("pull") == "unreachable" and "only git can fetch" in laptop.said
    laptop.pull()
    assert laptop.facts()["logs"][0] == desk.facts()["logs"][0]
    assert not any("authorization" in r.headers for r in server.requests if not r.to_api)


def test_a_list_of_files_that_is_cut_short_comes_by_git(laptop, server):
    server.add(SHELL_GIST | {f"a{number}.txt": "a" for number in range(300)})
    laptop.pull()
    assert laptop.text("recap.md") == SHELL_GIST["recap.md"]


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        port = int(self.rfile.readline().split()[1].rpartition(b":")[2])
        while self.rfile.readline().strip():
            pass
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while (ready := select.select(list(other), [], [], 30)[0]) and (
                data := ready[0].recv(65536)
            ):
                other[ready[0]].sendall(data)


def test_tls_is_checked_and_goes_through_the_proxy(desk):
    authority, pem = trustme.CA(), str(desk.home / "ca.pem")
    authority.cert_pem.write_to_path(pem)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel)
    proxy.ports, proxy.daemon_threads = [], True
    threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
    with GistServer(context) as secure, proxy:
        desk.env["LEARNER_GITHUB_API_URL"] = secure.api
        assert desk.refused("push", "--yes") == "certificate" and secure.requests == []
        assert desk.refused("pull", env={"SSL_CERT_FILE": f"{pem}.gone"}) == "certificate"
        desk.sync("push", "--yes", env={"SSL_CERT_FILE": pem})
        desk.env["REQUESTS_CA_BUNDLE"] = pem
        desk.env["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.server_address[1]}"
        desk.sync("pull", env={"NO_PROXY": "127.0.0.1"})
        assert proxy.ports == []
        secure.files.update({f"z{number}.txt": "z" for number in range(300)})
        desk.pull()
        assert set(proxy.ports) == {int(url.split(":")[2]) for url in (secure.api, secure.raw)}
        proxy.shutdown()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("ALL_PROXY", "socks5://me:secret@127.0.0.1:{port}", "ALL_PROXY holds a SOCKS proxy"),
        ("http_proxy", "socks5h://127.0.0.1:{port}", "http_proxy holds a SOCKS proxy"),
        ("HTTP_PROXY", "ftp://127.0.0.1:{port}", "HTTP_PROXY holds no HTTP proxy's address"),
        ("all_proxy", "http://me:secret@127.0.0.1:{port}", "the proxy in all_proxy failed"),
    ],
)
def test_a_proxy_that_cannot_be_used_is_named(desk, name, value, cause):
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        env = {name: value.format(port=unanswering.getsockname()[1])}
        assert desk.refused("pull", env=env) == "unreachable"
    assert cause in desk.said and "secret" not in desk.said


@pytest.mark.parametrize("name", ["CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"])
def test_the_certificates_in_force_are_named(desk, name):
    authority, right, wrong = trustme.CA(), desk.home / "right.pem", desk.home / "wrong.pem"
    authority.cert_pem.write_to_path(right)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with GistServer(context) as secure:
        desk.env |= {"LEARNER_GITHUB_API_URL": secure.api, "SSL_CERT_FILE": str(right)}
        for content in (None, b"no certificate", trustme.CA().cert_pem.bytes()):
            if content:
                wrong.write_bytes(content)
            assert desk.refused("pull", env={name: str(wrong)}) == "certificate"
            assert f"{name} ({wrong})" in desk.said and "SSL_CERT_FILE" not in desk.said
