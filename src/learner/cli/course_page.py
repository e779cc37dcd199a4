"""`learner course html` and `serve`."""

from __future__ import annotations

import click

from learner.cli import output
from learner.cli.course import learn_dir_option
from learner.course import curriculum, folder
from learner.course.drift import baseline
from learner.course.map.ranking import Map, map_or_reason
from learner.course.web import page, state


@click.command("html")
@learn_dir_option
@output.json_option
def html(learn_dir: str | None, as_json: bool) -> None:
    """Write the course as one page, curriculum.html, that works offline.

    New citations get their fingerprints too, for `learner course drift`.
    """
    course = folder.locate(learn_dir)
    fingerprinted = baseline.record(course)
    size = page.write(course, _mapped(course))
    file = course.shown(folder.PAGE)
    if as_json:
        output.print_json({"ok": True, "file": file, "bytes": size, "fingerprinted": fingerprinted})
    else:
        output.say(f"Wrote {file} ({size / 1000:,.0f} kB).")
        output.say(
            "Open it in a browser, or save ticks as you go: learner course serve", colour="dim"
        )


@click.command("serve")
@learn_dir_option
@click.option(
    "--port",
    metavar="PORT",
    type=click.IntRange(0, 65535),
    default=0,
    help="Listen here.  [default: a free port]",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in your browser.")
@output.json_option
def serve(learn_dir: str | None, port: int, open_browser: bool, as_json: bool) -> None:
    """Serve the course to this machine only, and write each tick into curriculum.md."""
    from learner.course.web.server import Server

    course = folder.locate(learn_dir)
    with Server(course, _mapped(course), port) as server:
        if as_json:
            output.print_json({"ok": True, "url": server.url, "port": server.port})
        else:
            output.say(server.url, bold=True)
            where = course.shown(state.ticks_file(course))
            output.say(f"Ticks are saved in {where}. Press Ctrl-C to stop.", colour="dim")
        if open_browser:
            click.launch(server.url)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            # This is how the command is meant to end. A tick being written holds the lock.
            with course.locked():
                return


def _mapped(course: folder.Course) -> Map:
    """A project that is too large to map still gets its page."""
    curriculum.load(course)
    with output.meter("Reading the source") as tell:
        found = map_or_reason(course, tell)
    if found.refusal:
        output.warn(found.refusal)
    return found
