"""Rust, and on Linux a C compiler with glibc's oldest headers and libraries, from conda-forge."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from freeze.stages import CHECKOUT, Stage, run, stage
from freeze.targets import OLDEST_GLIBC, TARGETS, Target, this_machine

RUST = "1.94.0"
_GCC = "15.2.0"
_PATCHELF = "0.17.2"


@dataclass(frozen=True)
class Toolchain(Stage):
    target: Target

    def run(
        self,
        tool: str,
        *arguments: str | Path,
        cwd: Path | None = None,
        env: dict[str, str] | None = None,
    ) -> str:
        """Run a tool. `cc`, `ar` and `strip` are the ones that work on the target's files."""
        environment = self._environment() | (env or {})
        return run(
            environment["CC"] if tool == "cc" else tool, *arguments, cwd=cwd, env=environment
        )

    def _environment(self) -> dict[str, str]:
        if self.target.is_macos:
            # Apple's tools come first: a GNU `ar` on the PATH makes archives that they refuse.
            folders, settings = [self.folder / "bin", Path("/usr/bin")], self.target.environment
            settings["CC"] = "/usr/bin/clang"
        else:
            folders = [self.folder / "bin", self.folder / self.target.conda_triple / "bin"]
            settings = {"CC": f"{self.target.conda_triple}-gcc"}
            # Build scripts and macros are linked for this machine, whatever the target.
            for target in (self.target, TARGETS[this_machine()]):
                triple = target.rust_triple.upper().replace("-", "_")
                settings[f"CARGO_TARGET_{triple}_LINKER"] = f"{target.conda_triple}-gcc"
        path = os.pathsep.join([*map(str, folders), *os.get_exec_path()])
        return settings | {"PATH": path, "RUSTC": str(self.folder / "bin/rustc")}


def toolchain(target: Target) -> Toolchain:
    specs = [f"rust=={RUST}", f"rust-std-{target.rust_triple}=={RUST}"]
    if not target.is_macos:
        specs.append(f"patchelf=={_PATCHELF}")
        for subdir in sorted({target.conda_subdir, TARGETS[this_machine()].conda_subdir}):
            specs += [f"gcc_impl_{subdir}=={_GCC}", f"sysroot_{subdir}=={OLDEST_GLIBC}"]

    def make(folder: Path) -> None:
        conda("install", folder, "here", specs)
        # conda-forge's compiler has every program look for libraries in this folder. It also
        # splits that path at any space, and then links nothing at all.
        for rules in folder.glob("lib/gcc/*/*/specs"):
            rules.write_text(rules.read_text().replace(f"%{{!static:-rpath {folder}/lib}}", ""))

    made = stage(target.folder / "toolchain", specs, make)
    return Toolchain(made.folder, made.key, target)


def conda(verb: str, folder: Path, subdir: str, specs: list[str]) -> None:
    path = {"PYTHONPATH": str(CHECKOUT / "packaging")}
    run(sys.executable, "-P", "-m", "freeze.conda", verb, folder, subdir, *specs, env=path)
