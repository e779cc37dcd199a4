"""`python -m fuzz TARGET SECONDS`, as scripts/fuzz calls it."""

import importlib
import sys
from pathlib import Path

import atheris

name, seconds = sys.argv[1:]
with atheris.instrument_imports(include=["learner"]):
    target = importlib.import_module(f"fuzz.targets.{name}")

corpus, words = Path(f"build/fuzz/{name}"), Path(f"build/fuzz/{name}.dict")
findings = Path(f"fuzz/findings/{name}")
findings.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(target.SEEDS):
    (corpus / f"seed-{number}").write_bytes(seed.encode())
escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.WORDS)
words.write_text("".join(f'"{word}"\n' for word in escaped))

limits = [f"-max_total_time={seconds}", "-max_len=1500", "-timeout=10"]
places = [f"-dict={words}", f"-artifact_prefix={findings}/", str(corpus)]
atheris.Setup([sys.argv[0], *limits, *places], target.check)
atheris.Fuzz()
