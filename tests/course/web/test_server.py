import http.client
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.course.web.conftest import CURRICULUM, LOANS, box, ticked
from tests.support.sandbox import snapshot


def ask(server, path="learn/curriculum.html", *, body=None, token=None, **headers):
    """One request to the test's own server, by default just as its page would make it."""
    address = urlsplit(server.url)
    token = address.path.split("/")[1] if token is None else token
    sent = {"Origin": f"http://{address.netloc}"} if body is not None else {}
    sent = {name: value for name, value in (sent | headers).items() if value}
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request("GET" if body is None else "POST", f"/{token}/{path}", body, sent)
    with connection.getresponse() as response:
        response.text = response.read().decode()
    connection.close()
    return response


def tick(server, step="1.2:try-it", **options):
    body = json.dumps({"step": step, "done": True})
    return ask(server, "learn/curriculum.html/progress", body=body, **options)


def click_and_save(page, step):
    with page.expect_response(lambda response: response.request.method == "POST"):
        box(page, step).click()


def test_page_file_and_status_agree(sandbox, browser, repo, served):
    page = browser.open(served.url)
    click_and_save(page, "1.2:read-loans")
    click_and_save(page, "0:skim")
    wanted = CURRICULUM.replace("[x] Skim", "[ ] Skim").replace("[ ] Read", "[x] Read")
    assert (repo / "learn/curriculum.md").read_text() == wanted
    assert sandbox.run("course", "status", "--json", cwd=repo).json["done"] == 1

    sandbox.run("course", "tick", "1.2:give-back", cwd=repo)
    expect(box(page, "1.2:give-back")).to_be_checked(timeout=30_000)
    page.reload()
    assert ticked(page) == ["1.2:read-loans", "1.2:give-back"]
    page.get_by_role("button", name="loans.py:4-7").click()
    page.get_by_role("link", name="Whole file").click()
    expect(page.get_by_role("group", name="Source of shelf/loans.py")).to_have_text(LOANS)


def test_an_edit_on_disk_appears_and_is_never_overwritten(browser, repo, served):
    page = browser.open(served.url)
    edited = CURRICULUM.replace("follow one loan", "follow two loans").replace("\n", "\r\n")
    repo.write("learn/curriculum.md", edited)
    assert tick(served).status == 200
    saved = (repo / "learn/curriculum.md").read_bytes().decode()
    assert saved == edited.replace("[ ] Try", "[x] Try")
    expect(page.get_by_text("follow two loans")).to_be_visible(timeout=30_000)
    expect(box(page, "1.2:try-it")).to_be_checked()


def test_a_tick_that_was_not_saved_is_taken_back(browser, served):
    page = browser.open(served.url)
    served.send_signal(signal.SIGINT)
    assert served.wait(timeout=30) == 0
    box(page, "1.2:try-it").click()
    expect(page.get_by_role("alert")).to_contain_text("ticks are not saved")
    expect(box(page, "1.2:try-it")).not_to_be_checked()


def test_ticks_at_the_same_time_are_all_kept(repo, served):
    steps = [f"<!-- step:1:s{n} -->\n- [ ] Step\n" for n in range(20)]
    repo.write("learn/curriculum.md", "".join(steps))
    with ThreadPoolExecutor(8) as pool:
        assert {r.status for r in pool.map(lambda n: tick(served, f"1:s{n}"), range(20))} == {200}
    assert (repo / "learn/curriculum.md").read_text() == "".join(steps).replace("[ ]", "[x]")


def test_it_answers_only_its_own_page(repo, served):
    before, port = snapshot(repo / "learn"), urlsplit(served.url).port
    rebound = f"example.invalid:{port}"
    for change in (
        {"token": ""},
        {"token": "x" * 24},
        {"Host": rebound, "Origin": f"http://{rebound}"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
    ):
        assert (ask(served, **change).status, tick(served, **change).status) == (403, 403), change
    assert tick(served, Origin=None).status == 403
    assert ask(served, Host=f"localhost:{port}").status == 200
    assert snapshot(repo / "learn") == before


def test_a_request_that_is_no_tick_changes_nothing(repo, served):
    for body in ("", "[]", '{"step": 1, "done": true}', '{"step": "0:skim"}', " " * 5000):
        assert ask(served, "learn/curriculum.html/progress", body=body).status == 400
    refused = tick(served, "1.2:checkpoint-empty")
    assert (refused.status, "has no checkbox" in refused.text) == (409, True)
    assert (repo / "learn/curriculum.md").read_text() == CURRICULUM


def test_it_serves_only_what_the_course_links_to(sandbox, repo, served):
    (sandbox.home / "outside.txt").write_text("private")
    (repo / "learn/out.txt").symlink_to(sandbox.home / "outside.txt")
    repo.write(".env", "KEY=private")
    repo.write("demo.html", "<script>1</script>")
    links = "[a](out.txt) [b](.env) [c](.git/config) [d](demo.html)"
    repo.write("learn/curriculum.md", f"{CURRICULUM}\n{links}\n")
    assert ask(served).status == 200
    assert ask(served, "shelf/loans.py").text == LOANS
    assert ask(served, "learn/cheatsheet.md").status == 200
    assert ask(served, "demo.html").getheader("Content-Type").startswith("text/plain")
    for path in ("shelf/desk.py", "learn/out.txt", ".env", ".git/config", "shelf", "", "%00"):
        assert ask(served, path).status == 404, path
    for path in ("../outside.txt", "%2e%2e/outside.txt", "shelf/loans.py/../desk.py"):
        assert ask(served, path).status == 404, path
    (repo / "demo.html").unlink()
    (repo / "demo.html").symlink_to(sandbox.home / "outside.txt")
    assert ask(served, "demo.html").status == 404


def test_a_port_in_use_is_named(sandbox, repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = sandbox.run("course", "serve", "--port", port, cwd=repo, expect=1).err
    assert f"port {port}: it is in use" in said
