"""`/learner export` in the real Claude Code. The scripted model copies the reference's commands."""

import json
import re

from tests.record.support import Record
from tests.support.model import bash, latest, text_of, tool

PAGE = "https://www.notion.so/Study-0123456789abcdef0123456789abcdef?pvs=4"
DATABASE = "f" * 32
# Exporting follows the person's own permissions.
ALLOWED = ("--allowedTools", "Bash(learner export *)")


def read_the_reference(request):
    skill = text_of(request)
    folder = re.search(r"Base directory for this skill: (.+)", skill)[1]
    reference = re.search(r"`export …` \| \[(.+?)\]", skill)[1]
    return tool("Read", file_path=f"{folder}/{reference}")


def get_the_rows(request):
    return bash(re.search(r"Run `(learner export --format notion)`", latest(request))[1])


def remember_the_target(request):
    command = re.search(r"`(learner export [^`]+--remember [^`]+)`", text_of(request))[1]
    return bash(command.replace("DATABASE_ID", DATABASE).replace("URL", PAGE))


def test_the_rows_reach_the_model_and_the_target_is_remembered(sandbox, claude, model):
    record = Record(sandbox)
    sandbox.run("install", "--yes")
    record.quiz("revisit", concept="rounding last", theme="Precision")

    model.script(read_the_reference, get_the_rows, "This would go to Notion. Send it?")
    preview = claude.run(f"/learner export {PAGE}", record.repo, *ALLOWED)
    assert f"The request: export {PAGE}" in model.heard()[0]
    plan = json.loads(re.search(r'\{"database".*\}', model.heard()[2])[0])
    assert [
        (row["Subject"], row["Learning level"], row["Open concepts"]) for row in plan["rows"]
    ] == [("Precision", "Shaky", ["rounding last"])]
    assert plan["target"]["databaseId"] is None and not record.text("export.json")

    model.script(remember_the_target, "One page was created.")
    sent = claude.run("Yes", record.repo, "--resume", preview.session, *ALLOWED)
    target = record.run("export", "--format", "notion").json["target"]
    assert (target["databaseId"], target["parentPageUrl"]) == (DATABASE, PAGE)
    assert (preview.denials, sent.denials, sandbox.failures()) == ([], [], "")
