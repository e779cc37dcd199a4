"""The real black, prettier and gofmt."""

import shutil
import subprocess
import sys
from functools import cache

from tests.support import CLIENTS, OUTER_ENV

_PRETTIER = (CLIENTS / "node/bin/node", CLIENTS / "prettier/bin/prettier.cjs")


@cache
def formatted(file, text, width=80):
    gofmt = shutil.which("gofmt", path=OUTER_ENV["PATH"])
    assert gofmt, "gofmt is missing: run scripts/setup"
    prettier = (*_PRETTIER, "--no-config", f"--print-width={width}", f"--stdin-filepath={file}")
    black = (sys.executable, "-m", "black", "-q", f"--line-length={width}", "-")
    command = {"py": black, "go": (gofmt,)}.get(file.rpartition(".")[2], prettier)
    return subprocess.check_output(command, input=text, text=True, timeout=120)
