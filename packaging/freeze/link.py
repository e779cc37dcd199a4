"""The last step: the launcher, libpython and the payload become one executable."""

from pathlib import Path

from freeze.groups import GROUPS
from freeze.launcher import LIBRARY, PYO3_CONFIG
from freeze.oxidize import RESOURCES
from freeze.stages import Stage, run, stage
from freeze.targets import Target

EXECUTABLE = "learner"

_FLAGS = [
    # Debian's profile-optimised libpython is not position-independent, as in its own python3.
    "-no-pie",
    "-static-libgcc",
    "-pthread",
    "-Wl,--as-needed,--gc-sections,--strip-all,-O1,-z,noexecstack",
    # Native modules find Python in the executable. Nothing else may leak into them.
    "-Wl,--export-dynamic-symbol=Py*,--export-dynamic-symbol=_Py*",
]


def link(
    build: Path,
    target: Target,
    *,
    interpreter: Stage,
    launcher: Stage,
    program: Stage,
    library: Stage,
    groups: Stage,
) -> Stage:
    # The launcher's payload.rs knows the parts by these names.
    payload = {
        "program": program.folder / RESOURCES,
        "library": library.folder / RESOURCES,
        "groups": groups.folder / GROUPS,
    }

    def make(folder: Path) -> None:
        assembly = folder / "payload.s"
        assembly.write_text("".join(_embed(name, file) for name, file in payload.items()))
        libpython = interpreter.folder / "libpython3.a"
        run(
            target.tool("gcc"),
            *_FLAGS,
            *("-o", str(folder / EXECUTABLE)),
            *("-Wl,--whole-archive", str(libpython), "-Wl,--no-whole-archive"),
            launcher.folder / LIBRARY,
            assembly,
            *_libraries_of_python(interpreter),
        )

    return stage(build / "executable", [interpreter, launcher, program, library, groups], make)


def _embed(name: str, file: Path) -> str:
    start, end = f"learner_{name}_start", f"learner_{name}_end"
    quoted = str(file).replace("\\", "\\\\").replace('"', '\\"')
    return f'.section .rodata\n.globl {start}, {end}\n{start}:\n.incbin "{quoted}"\n{end}:\n'


def _libraries_of_python(interpreter: Stage) -> list[str]:
    """Turn the link lines that PyOxidizer wrote for cargo into arguments for the linker."""
    arguments = []
    for line in (interpreter.folder / PYO3_CONFIG).read_text().splitlines():
        match line.removeprefix("extra_build_script_line=cargo:rustc-").split("=", 2):
            case ["link-search", "native", folder]:
                arguments.append(f"-L{folder}")
            case ["link-lib", "static", name] if name != "python3":
                arguments.append(f"-l:lib{name}.a")
            case ["link-lib", name]:
                arguments.append(f"-l{name}")
    return arguments
