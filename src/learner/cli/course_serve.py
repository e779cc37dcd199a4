"""`learner course serve`."""

from __future__ import annotations

import click

from learner.cli import output
from learner.cli.course_options import learn_dir_option
from learner.course import folder
from learner.course.web.server import Server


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
def command(learn_dir: str | None, port: int, open_browser: bool, as_json: bool) -> None:
    """Serve the course to this machine only, and write each tick into curriculum.md."""
    course = folder.locate(learn_dir)
    with Server(course, port) as server:
        if as_json:
            output.print_json({"ok": True, "url": server.url, "port": server.port})
        else:
            output.say(server.url, bold=True)
            where = course.shown(folder.CURRICULUM)
            output.say(f"Ticks are saved in {where}. Press Ctrl-C to stop.", colour="dim")
        if open_browser:
            click.launch(server.url)
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            # This is how the command is meant to end. A tick being written holds the lock.
            with course.locked():
                return
