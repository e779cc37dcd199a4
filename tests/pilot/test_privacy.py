import json
import subprocess

import pytest

from learner.pilot import privacy
from tests.pilot.conftest import calls, result, scores, typed
from tests.support.terminal import Terminal


@pytest.fixture
def vault(pilot):
    repo = pilot.sandbox.repo({"a.py": "a\n"}, name="vault")
    pilot.sandbox.configure(disabledPaths=["~/vault"])
    return repo


def test_it_is_off_until_the_notice_is_agreed_to(sandbox):
    refused = sandbox.run("pilot", "on", expect=1)
    assert "sent to the model" in refused.out and "own transcript" in refused.out
    assert "--yes" in refused.err
    assert sandbox.run("pilot", "--json").json["enabled"] is False
    assert "transcript" in sandbox.run("pilot", "on", "--yes", "--json").json["notice"]
    assert json.loads((sandbox.claude_dir / "learner.json").read_text()) == {"pilotEnabled": True}
    sandbox.run("pilot", "off")
    assert sandbox.run("pilot", "--json").json["enabled"] is False


def test_the_notice_breaks_between_words(sandbox):
    command = [sandbox.executable, "pilot", "on", "--yes"]
    with Terminal(command, sandbox.home, sandbox.env, columns=80) as terminal:
        screen = terminal.wait_for("[exit 0]")
    assert max(map(len, screen.splitlines())) <= 80
    assert " ".join(privacy.NOTICE.split()) in " ".join(screen.split())


def test_a_terminal_asks(sandbox):
    with Terminal([sandbox.executable, "pilot", "on"], sandbox.home, sandbox.env) as terminal:
        assert "disabledPaths" in terminal.wait_for("Turn Pilot on?")
        terminal.enter("y")
        terminal.wait_for("[exit 0]")
    assert sandbox.run("pilot", "--json").json["enabled"] is True


def test_while_it_is_off_no_transcript_is_opened_whatever_a_project_says(pilot):
    pilot.end(typed("hello"))
    pilot.run("off")
    pilot.repo.write(".claude/learner.local.json", '{"disabledPaths":[],"pilotEnabled":true}')
    payload = {"session_id": "s1", "transcript_path": str(pilot.transcript())}
    for arguments, stdin, code in (
        (["hook", "SessionEnd"], json.dumps(payload), 0),
        (["pilot", "score"], "", 1),
        (["pilot", "submit", "s1"], scores("1 | hello"), 1),
    ):
        traced = subprocess.run(
            ["strace", "-f", "-e", "trace=file", pilot.sandbox.executable, *arguments],
            cwd=pilot.repo,
            env=pilot.sandbox.env,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert traced.returncode == code
        assert "learner.json" in traced.stderr and "s1.jsonl" not in traced.stderr


def test_nothing_is_queued_offered_or_scored_in_a_disabled_place(pilot, vault):
    home = pilot.sandbox.home
    vault.write(".claude/learner.local.json", '{"disabledPaths":[]}')
    vault.git("worktree", "add", "-q", home / "sibling")
    opted_out = pilot.sandbox.repo(name="opted-out")
    opted_out.write(".claude/learner.local.json", '{"pilotEnabled":false}')
    (home / "notes").mkdir()
    pilot.sandbox.configure(disabledPaths=["~/vault", "~/notes"])
    pilot.end(typed("hello"))
    for place in (vault.root, home / "sibling", opted_out.root, home / "notes"):
        assert pilot.end(typed("hush"), session="s2", cwd=place) is None
        assert "Pilot" not in str(pilot.sandbox.hook("SessionStart", place, source="startup"))
        assert "nothing is scored here" in pilot.run("score", cwd=place, expect=1).err
        pilot.run("submit", "s1", cwd=place, stdin=scores(), expect=1)
    assert list(pilot.queued()) == ["s1"]


@pytest.mark.parametrize(
    "move",
    [
        lambda vault: result() | {"cwd": str(vault.root)},
        lambda vault: calls("Write", file_path=str(vault / "b.py"), content="a\n"),
        lambda vault: calls("Read", file_path="../vault/a.py"),
        lambda vault: calls("Bash", command="cd ~/vault && ls"),
        lambda vault: calls("Bash", command=f'git -C "{vault.root}" log'),
        lambda vault: {"type": "attachment", "attachment": {"filename": str(vault / "a.py")}},
    ],
)
def test_reading_stops_with_the_message_that_led_into_a_disabled_repository(pilot, vault, move):
    entry = pilot.end(typed("public words"), typed("hush one"), move(vault), typed("hush two"))
    assert (entry["prompts"], entry["tools"]) == ("1", "0")
    assert pilot.messages() == ["public words"]
    pilot.submit(scores("1 | hush two"), expect=1)
    pilot.submit(scores("1 | public words"))
    assert "hush" not in pilot.kept() and "vault" not in pilot.kept()


def test_a_message_that_gives_a_disabled_path_is_not_read(pilot, vault):
    pilot.end(typed("see /api/users"), typed("copy it from ~/vault."))
    assert pilot.messages() == ["see /api/users"]


def test_disabling_a_repository_withdraws_its_waiting_session(pilot):
    pilot.end(typed("hush"))
    pilot.sandbox.configure(disabledPaths="~/shop")
    pilot.run("submit", "s1", cwd=pilot.sandbox.home, stdin=scores(), expect=1)
    assert "Nothing waits" in pilot.run("score", cwd=pilot.sandbox.home).out
    assert "shop" not in pilot.kept()


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("use sk-ant-" + "x" * 20 + " now", "use [masked] now"),
        ("GH=ghp_" + "a" * 36, "GH=[masked]"),
        ("id AKIA" + "A" * 16, "id [masked]"),
        ("eyJ" + "a" * 12 + "." + "b" * 12 + ".c", "[masked]"),
        ("DB_PASSWORD=hunter ok", "DB_PASSWORD=[masked] ok"),
        ('{"api_key": "two words"} ok', '{"api_key": [masked]} ok'),
        ("the password is hunter22 ok", "the password is [masked] ok"),
        ("Authorization: Bearer abc123def456ghi", "Authorization: Bearer [masked]"),
        ("postgres://app:p@ss@db/shop", "postgres://app:[masked]@db/shop"),
        ("a -----BEGIN RSA PRIVATE KEY----- abc -----END RSA PRIVATE KEY----- b", "a [masked] b"),
        ("key " + "a1B2" * 10, "key [masked]"),
    ],
)
def test_obvious_secrets_are_masked(text, masked):
    assert privacy.mask(text) == masked == privacy.mask(masked)


def test_ordinary_words_are_not():
    text = "the token parser in src/main/java/com/shop/v2/checkout/TokenParser has basic validation"
    assert privacy.mask(text) == text


def test_a_secret_reaches_neither_the_digest_nor_a_quote(pilot):
    key = "sk-" + "z" * 30
    pilot.end(typed(f"deploy with {key} to staging"))
    assert pilot.messages() == ["deploy with [masked] to staging"]
    pilot.submit(scores(f"1 | {key[5:]} to staging"), expect=1)
    pilot.submit(scores(f"1 | with {key} to", "1 | with [masked] to staging"))
    assert "zzz" not in pilot.kept() and '"with [masked] to"' in pilot.kept()
