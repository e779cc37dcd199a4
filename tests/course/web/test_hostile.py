"""A cloned course may hold anything. The `browser` fixture fails on any request or error."""

import base64
import json
import re
import zlib

from playwright.sync_api import expect

from tests.course.web.conftest import CURRICULUM, box, ticked

SHOWN_AS_TEXT = [
    "</script><script>window.ran = 1</script>",
    '<img src="x" onerror="window.ran = 1">',
    '<svg onload="window.ran = 1"></svg>',
    '<details open ontoggle="window.ran = 1">',
    '<a href="javascript:window.ran = 1">go</a>',
    "[go](javascript:window.ran=1)",
    '<iframe src="https://example.invalid/"></iframe>',
    '<link rel="stylesheet" href="https://example.invalid/a.css">',
    "<style>body { display: none }</style>",
    '<meta http-equiv="refresh" content="0; url=https://example.invalid/">',
    '<base href="https://example.invalid/">',
    '<input type="checkbox" data-step="1.2:try-it" checked>',
    "</main></div><form><textarea>",
]
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def embedded(path):
    """All the text of a page, with what is compressed in it unpacked."""
    text = path.read_text()
    facts = json.loads(re.search(r'id="ui-course">(.*?)</script>', text)[1])
    packed = (facts[name] for name in ("markdown", "excerpts", "sources", "map"))
    return text + "".join(zlib.decompress(base64.b64decode(data)).decode() for data in packed)


def test_hostile_markdown_stays_text(browser, built):
    title = SHOWN_AS_TEXT[0] + "</title>"
    extras = [
        *SHOWN_AS_TEXT,
        f"## {SHOWN_AS_TEXT[1]}",
        '```html"><script>window.ran=1</script>\n<script>window.ran = 1</script>\n```',
        "![remote](https://example.invalid/a.png) <img src='//example.invalid/b.png'>",
        '<a id="ui-course"></a> <a id="theme"></a> <a id=\'"><b>\'></a>',
        "## UI course\n\n## Theme",
    ]
    text = CURRICULUM.replace("Learn Shelf\n", f"{title}\n\n" + "\n\n".join(extras) + "\n")
    page = browser.open(built(text))
    shown = page.get_by_role("main").inner_text()
    assert [line for line in SHOWN_AS_TEXT if line not in shown] == []
    assert page.title() == title
    assert page.locator("main :is(script, img, iframe, style, link, form, textarea)").count() == 0
    expect(page.get_by_role("link", name="Image: remote")).to_be_visible()
    box(page, "1.2:give-back").check()
    assert ticked(page) == ["0:skim", "1.2:give-back"]
    assert page.evaluate("window.ran") is None


def test_hostile_files_and_names_stay_text(browser, built, repo):
    name, source = (
        '"><img src=x onerror=window.ran=1>.py',
        "</script><img src=x onerror=window.ran=1>",
    )
    repo.write(f"<i>/{name}", f"def f():\n    return '{source}'\n")
    repo.write(
        "learn/logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"><script>top.ran=1</script></svg>'
    )
    repo.write("learn/dot.gif", PIXEL)
    target = "%3Ci%3E/%22%3E%3Cimg%20src=x%20onerror=window.ran=1%3E.py"
    page = browser.open(built(f"# T\n\n[odd]({target}#L1-L2) ![logo](logo.svg) ![dot](dot.gif)\n"))
    page.get_by_role("button", name="odd").click()
    expect(page.get_by_role("figure")).to_contain_text(source)
    page.locator("#ui-diagram").get_by_role("button", name=name).click()
    expect(page.get_by_role("region", name=f"<i>/{name}")).to_be_visible()
    assert page.get_by_role("img", name="dot").evaluate("image => image.naturalWidth") == 1
    assert page.locator("img").count() == 2
    assert page.evaluate("window.ran") is None


def test_only_cited_lines_and_tracked_modules_get_into_the_page(sandbox, built, repo):
    outside = sandbox.home / "outside.py"
    outside.write_text("def PRIVATE(): ...\n")
    repo.write(".env", "KEY=PRIVATE\n")
    repo.write("shelf/local.py", "key = 'PRIVATE'\n")
    repo.git("config", "user.name", "PRIVATE")
    (repo / "out.py").symlink_to(outside)
    (repo / "settings.txt").symlink_to(".env")
    targets = ["../../outside.py", outside, "out.py", ".env", "settings.txt", ".git/config"]
    text = embedded(built(CURRICULUM + "".join(f"\n[a]({t}#L1-L20)\n" for t in targets)))
    assert "none left" in text
    assert "PRIVATE" not in text
    assert "in no citation" in text


def test_steps_with_one_name_cannot_be_ticked(browser, built):
    page = browser.open(built(CURRICULUM.replace("1.2:give-back", "1.2:try-it")))
    expect(page.get_by_role("checkbox", name="Write the opposite")).to_be_disabled()
    expect(page.get_by_role("checkbox", name="Try it yourself")).to_be_disabled()


def test_markup_made_to_be_slow_still_renders(built):
    floods = ["<details>" * 5000, "<!--\n" * 5000, "<a " * 5000, "> " * 5000, "## A\n" * 3000]
    assert "Write the opposite" in built("\n\n".join([*floods, "-->", CURRICULUM])).read_text()
