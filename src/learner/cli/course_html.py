"""`learner course html`."""

from __future__ import annotations

import click

from learner.cli import output
from learner.cli.course_options import learn_dir_option
from learner.course import folder
from learner.course.drift import baseline
from learner.course.web import page


@click.command("html")
@learn_dir_option
@output.json_option
def command(learn_dir: str | None, as_json: bool) -> None:
    """Write the course as one page, curriculum.html, that works offline.

    New citations get their fingerprints too, for `learner course drift`.
    """
    course = folder.locate(learn_dir)
    fingerprinted = baseline.record(course)
    size = page.write(course)
    file = course.shown(folder.PAGE)
    if as_json:
        output.print_json({"ok": True, "file": file, "bytes": size, "fingerprinted": fingerprinted})
    else:
        output.say(f"Wrote {file} ({size / 1000:,.0f} kB).")
        output.say(
            "Open it in a browser, or save ticks as you go: learner course serve", colour="dim"
        )
