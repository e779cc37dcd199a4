"""The Rust crate in packaging/launcher, which embeds Python with pyembed."""

import os
import shutil
from pathlib import Path

from freeze.rust import rust_folder
from freeze.stages import CHECKOUT, Stage, run, stage
from freeze.targets import Target

LIBRARY = "liblearner_launcher.a"
PYO3_CONFIG = "pyo3-build-config-file.txt"

_CRATE = CHECKOUT / "packaging" / "launcher"


def launcher(build: Path, target: Target, interpreter: Stage) -> Stage:
    # Without PyOxidizer's link lines libpython stays out of the crate, for link.py to add.
    pyo3_config = "".join(
        line
        for line in (interpreter.folder / PYO3_CONFIG).read_text().splitlines(keepends=True)
        if not line.startswith(("extra_build_script_line=", "executable="))
    )
    pyo3_config += "executable=python3\n"
    python_config = (interpreter.folder / "default_python_config.rs").read_text()

    def make(folder: Path) -> None:
        workshop = build / "cargo"
        cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
        run(
            *("cargo", "build", "--release", "--locked", "--target", target.rust_triple),
            cwd=_CRATE,
            env={
                "PATH": os.pathsep.join([str(rust_folder()), *os.get_exec_path()]),
                "CARGO_TARGET_DIR": str(workshop),
                "CARGO_ENCODED_RUSTFLAGS": f"--remap-path-prefix={cargo_home}=cargo",
                "PYO3_CONFIG_FILE": _write_if_changed(workshop / PYO3_CONFIG, pyo3_config),
                "DEFAULT_PYTHON_CONFIG_RS": _write_if_changed(
                    workshop / "config.rs", python_config
                ),
            },
        )
        shutil.copy(workshop / target.rust_triple / "release" / LIBRARY, folder)

    sources = [_CRATE / "Cargo.toml", _CRATE / "Cargo.lock", _CRATE / "src"]
    return stage(build / "launcher", [*sources, pyo3_config, python_config], make)


def _write_if_changed(path: Path, text: str) -> str:
    # cargo goes by modification times, and would compile pyo3 again.
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return str(path)
