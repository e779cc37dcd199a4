"""The Rust crate in packaging/launcher, which embeds Python with pyembed."""

import os
import shutil
from pathlib import Path

from freeze.stages import CHECKOUT, Stage, stage
from freeze.toolchain import Toolchain

LIBRARY = "liblearner_launcher.a"
PYO3_CONFIG = "pyo3-build-config-file.txt"

CRATE = CHECKOUT / "packaging" / "launcher"


def launcher(tools: Toolchain, interpreter: Stage) -> Stage:
    target = tools.target
    # Without PyOxidizer's link lines libpython stays out of the crate, for link.py to add.
    pyo3_config = "".join(
        line
        for line in (interpreter.folder / PYO3_CONFIG).read_text().splitlines(keepends=True)
        if not line.startswith(("extra_build_script_line=", "executable="))
    )
    pyo3_config += "executable=python3\n"
    python_config = (interpreter.folder / "default_python_config.rs").read_text()

    def make(folder: Path) -> None:
        workshop = target.folder / "cargo"
        cargo_home = os.environ.get("CARGO_HOME", Path.home() / ".cargo")
        flags = [f"--remap-path-prefix={cargo_home}=cargo"]
        # One of pyembed's crates is also linked as a Python module, which nothing here uses.
        if target.is_macos:
            flags.append("-Clink-arg=-Wl,-undefined,dynamic_lookup")
        tools.run(
            *("cargo", "build", "--release", "--locked", "--target", target.rust_triple),
            cwd=CRATE,
            env={
                "CARGO_TARGET_DIR": str(workshop),
                "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags),
                "PYO3_CONFIG_FILE": _write_if_changed(workshop / PYO3_CONFIG, pyo3_config),
                "DEFAULT_PYTHON_CONFIG_RS": _write_if_changed(
                    workshop / "config.rs", python_config
                ),
            },
        )
        shutil.copy(workshop / target.rust_triple / "release" / LIBRARY, folder)

    sources = [CRATE / "Cargo.toml", CRATE / "Cargo.lock", CRATE / "src"]
    return stage(target.folder / "launcher", [*sources, tools, pyo3_config, python_config], make)


def _write_if_changed(path: Path, text: str) -> str:
    # cargo goes by modification times, and would compile pyo3 again.
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return str(path)
