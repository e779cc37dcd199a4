"""A program in a real terminal, on a tmux server of its own."""

import os
import subprocess
import tempfile
import time


class Terminal:
    """`with Terminal(command, cwd, env) as terminal:` types at a program and reads its screen."""

    def __init__(self, command, cwd, env, columns=110):
        # A socket's path must be short, which a test's own folder is not.
        self._folder = tempfile.TemporaryDirectory(dir="/tmp")
        self._env = env
        start = ["new-session", "-d", "-x", str(columns), "-y", "60", "-c", os.fspath(cwd)]
        keep_screen = ["sh", "-c", '"$@"; echo "[exit $?]"; exec sleep 600', "sh"]
        self._tmux(*start, *keep_screen, *command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server")
        self._folder.cleanup()

    def screen(self, *, colours=False):
        return self._tmux("capture-pane", "-p", "-J", "-S", "-500", *["-e"] * colours)

    def wait_for(self, text, timeout=90):
        deadline = time.monotonic() + timeout
        while text not in (screen := self.screen()):
            assert time.monotonic() < deadline, f"{text!r} never appeared:\n{screen}"
            time.sleep(0.1)
        return screen

    def press(self, key):
        self._tmux("send-keys", key)

    def agree(self, question):
        """Answer a dialog with Enter. Claude Code ignores a key that comes too soon after it."""
        self.wait_for(question)
        for _ in range(30):
            time.sleep(1)
            if question not in self.screen():
                return
            self.press("Enter")
        raise AssertionError(f"{question!r} never went away:\n{self.screen()}")

    def enter(self, text):
        self._tmux("send-keys", "-l", "--", text)
        # Claude Code takes an Enter that arrives with the text for part of a paste.
        time.sleep(0.4)
        self.press("Enter")

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{self._folder.name}/socket", *arguments]
        return subprocess.run(
            command, env=self._env, capture_output=True, text=True, check=True, timeout=30
        ).stdout
