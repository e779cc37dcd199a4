"""The last step: the launcher, libpython and the payload become one executable."""

from pathlib import Path

from freeze.conda_python import LAYOUT
from freeze.groups import GROUPS
from freeze.launcher import LIBRARY, PYO3_CONFIG
from freeze.native import require_oldest_glibc
from freeze.oxidize import RESOURCES
from freeze.relink import GLIBC_VARIABLES, incbin
from freeze.stages import Stage, stage
from freeze.targets import Target
from freeze.toolchain import Toolchain

EXECUTABLE = "learner"

# Native modules find Python in the executable. Nothing else may leak into them.
_EXPORTED = ["Py*", "_Py*"]


def link(
    build: Path,
    tools: Toolchain,
    *,
    distribution: Stage,
    interpreter: Stage,
    launcher: Stage,
    program: Stage,
    commands: Stage,
    library: Stage,
    groups: Stage,
) -> Stage:
    target = tools.target
    # The launcher's payload.rs knows the parts by these names.
    payload = {
        "program": program.folder / RESOURCES,
        "commands": commands.folder / RESOURCES,
        "library": library.folder / RESOURCES,
        "groups": groups.folder / GROUPS,
    }

    def make(folder: Path) -> None:
        assembly = folder / "payload.s"
        assembly.write_text("".join(_embed(name, file, target) for name, file in payload.items()))
        libpython = interpreter.folder / "libpython3.a"
        if target.is_macos:
            flags = _mach_o_flags(libpython, folder)
        else:
            flags = _elf_flags(libpython, folder, distribution.folder / LAYOUT)
        tools.run(
            *("cc", "-o", str(folder / EXECUTABLE), *flags),
            launcher.folder / LIBRARY,
            assembly,
            *libraries_of_python((interpreter.folder / PYO3_CONFIG).read_text()),
        )
        if not target.is_macos:
            require_oldest_glibc(folder / EXECUTABLE)

    return stage(
        build / "executable", [interpreter, launcher, program, commands, library, groups], make
    )


def _embed(name: str, file: Path, target: Target) -> str:
    """Write the assembly that puts `file` between two symbols, in read-only memory."""
    section, prefix = ("__TEXT,__const", "_") if target.is_macos else (".rodata", "")
    start, end = f"{prefix}learner_{name}_start", f"{prefix}learner_{name}_end"
    return f".section {section}\n.globl {start}, {end}\n{start}:\n{incbin(file)}\n{end}:\n"


def libraries_of_python(pyo3_config: str) -> list[str]:
    """Turn the link lines that PyOxidizer wrote for cargo into arguments for the linker."""
    folders, static, shared = [], [], []
    for line in pyo3_config.splitlines():
        match line.removeprefix("extra_build_script_line=cargo:rustc-").split("=", 2):
            case ["link-search", "native", folder] | ["link-search", folder]:
                folders.append(Path(folder))
            case ["link-lib", "static", name] if name != "python3":
                static.append(f"lib{name}.a")
            case ["link-lib", "framework", name]:
                shared += ["-framework", name]
            case ["link-lib", name]:
                shared.append(f"-l{name}")
    # By their paths, or Apple's linker would prefer the system's shared library of that name.
    archives = [str(f / name) for name in static for f in folders if (f / name).exists()]
    return [*(f"-L{folder}" for folder in folders), *archives, *shared]


def _elf_flags(libpython: Path, folder: Path, layout: Path) -> list[str]:
    exported = folder / "exported.txt"
    exported.write_text(f"{{ {'; '.join([*_EXPORTED, *GLIBC_VARIABLES])}; }};\n")
    return [
        # Or every start would have to write 36,000 addresses into Python's data.
        "-no-pie",
        "-static-libgcc",
        "-pthread",
        "-Wl,--as-needed,--gc-sections,--strip-all,-O1,-z,noexecstack",
        *("-T", str(layout)),
        *("-Xlinker", f"--dynamic-list={exported}"),
        *("-Wl,--whole-archive", str(libpython), "-Wl,--no-whole-archive"),
    ]


def _mach_o_flags(libpython: Path, folder: Path) -> list[str]:
    exported = folder / "exported.txt"
    exported.write_text("".join(f"_{pattern}\n" for pattern in _EXPORTED))
    return [
        "-Wl,-dead_strip,-S,-x",
        *("-exported_symbols_list", str(exported)),
        *("-force_load", str(libpython)),
        # Rust's libc crate asks for it on macOS.
        "-liconv",
    ]
