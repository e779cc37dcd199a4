"""conda-forge's Python 3.11 for Linux, as the kind of distribution that PyOxidizer takes."""

import importlib.machinery
import importlib.util
import json
import platform
import re
import shlex
import shutil
import sys
from pathlib import Path

from freeze import distribution, relink
from freeze.distribution import NATIVE_MODULES
from freeze.stages import CHECKOUT, Stage, stage
from freeze.targets import TARGETS, Target, this_machine
from freeze.toolchain import Toolchain, conda

LAYOUT = "layout.ld"
"""The linker script that the distribution's libpython needs."""

# What unpacking and hooks use goes into the executable itself. Each costs every start two mappings.
_LINKED_MODULES = [
    *("_bisect", "_blake2", "_datetime", "_posixsubprocess", "_struct"),
    *("binascii", "fcntl", "math", "select", "zlib"),
]
# _hashlib, _typing and _uuid are left out: Python does their work without them, sooner than it
# could load them. So are _bz2 and _lzma, which every import of shutil would load.
_UNPACKED_MODULES = [
    *("_asyncio", "_contextvars", "_csv", "_ctypes", "_decimal", "_elementtree", "_heapq", "_json"),
    *("_md5", "_multiprocessing", "_opcode", "_pickle", "_posixshmem", "_queue", "_random"),
    *("_sha1", "_sha256", "_sha3", "_sha512", "_socket", "_sqlite3", "_ssl", "_statistics"),
    *("_zoneinfo", "array", "cmath", "grp", "mmap", "pyexpat", "resource", "termios"),
    *("unicodedata", "_multibytecodec", "_codecs_cn", "_codecs_hk", "_codecs_iso2022"),
    *("_codecs_jp", "_codecs_kr", "_codecs_tw"),
]


def packages(target: Target) -> Stage:
    """Unpack Python and the shared libraries that the executable carries, each into a folder."""
    pins = (CHECKOUT / f"requirements/conda/{target.conda_subdir}.txt").read_text()
    specs = [line for line in pins.splitlines() if line and not line.startswith("#")]

    def make(folder: Path) -> None:
        conda("unpack", folder, target.conda_subdir, specs)
        for package in folder.iterdir():
            _settle_in_usr(package)

    return stage(target.folder / "packages", specs, make)


def _settle_in_usr(package: Path) -> None:
    """Replace the folder that a package was built in. OpenSSL would read its settings there."""
    for entry in json.loads((package / "info/paths.json").read_text())["paths"]:
        if built_in := entry.get("prefix_placeholder", "").encode():
            file = package / entry["_path"]
            file.write_bytes(_moved(file.read_bytes(), built_in, entry["file_mode"] == "binary"))


def _moved(content: bytes, old: bytes, is_binary: bool) -> bytes:
    if not is_binary:
        return content.replace(old, b"/usr")
    return re.sub(
        re.escape(old) + rb"[^\0]*",
        lambda string: string[0].replace(old, b"/usr").ljust(len(string[0]), b"\0"),
        content,
    )


def conda_distribution(target: Target, tools: Toolchain, packages: Stage) -> Stage:
    python = packages.folder / "python"
    stdlib = python / "lib/python3.11"

    def module(name: str) -> Path:
        return stdlib / NATIVE_MODULES / f"{name}{_suffix(target)}"

    def make(folder: Path) -> None:
        root = folder / "python"
        _copy_installation(python, root / "install")
        (root / "build").mkdir()
        shutil.copy(packages.folder / "zlib/lib/libz.a", root / "build")

        # PyOxidizer writes the table of built-in modules, under the name that Python gives its own.
        table = {"PyImport_Inittab": "_PyImport_Inittab"}
        parts = [relink.relinkable(python / "bin/python3.11", "python", table)]
        parts += [relink.relinkable(module(name), name, {}) for name in _LINKED_MODULES]
        assembly, layout = map("".join, zip(*parts, strict=True))
        (folder / "python.s").write_text(assembly)
        (folder / LAYOUT).write_text(f"SECTIONS {{\n{layout}}} INSERT AFTER .fini;\n")
        tools.run("cc", "-c", folder / "python.s", "-o", root / "build/python.o")

        config = (stdlib / f"config-3.11-{target.processor}-linux-gnu/config.c").read_text()
        builtin = dict(re.findall(r'^\s*\{"(\w+)", (\w+)\},', config, re.MULTILINE))
        builtin |= {name: f"PyInit_{name}" for name in _LINKED_MODULES}
        distribution.pack(folder, _describe(root, target, builtin))
        for name in _UNPACKED_MODULES:
            shutil.copy(module(name), folder / NATIVE_MODULES)

    helpers = [Path(distribution.__file__), Path(relink.__file__)]
    return stage(target.folder / "distribution", [tools, packages, *helpers], make)


def _suffix(target: Target) -> str:
    return f".cpython-311-{target.processor}-linux-gnu.so"


def _copy_installation(python: Path, install: Path) -> None:
    unwanted = ["config-3.11-*", "site-packages", "test", "__pycache__", NATIVE_MODULES]
    for part in ("lib/python3.11", "include/python3.11"):
        shutil.copytree(python / part, install / part, ignore=shutil.ignore_patterns(*unwanted))
    # PyOxidizer runs this one to compile bytecode, so it is the build machine's on any target.
    compiler = install / "bin/python3.11"
    compiler.parent.mkdir()
    compiler.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    compiler.chmod(0o755)


def _describe(root: Path, target: Target, builtin: dict[str, str]) -> dict[str, object]:
    return {
        "version": "7",
        # PyOxidizer asks this only to learn whether it can run `python_exe`.
        "target_triple": TARGETS[this_machine()].rust_triple,
        "optimizations": "pgo",
        "python_tag": "cp311",
        "python_abi_tag": "cp311",
        "python_platform_tag": f"linux-{target.processor}",
        "python_version": platform.python_version(),
        "python_major_minor_version": "3.11",
        "python_implementation_name": sys.implementation.name,
        "python_implementation_cache_tag": sys.implementation.cache_tag,
        "python_implementation_hex_version": sys.implementation.hexversion,
        "python_implementation_version": [str(part) for part in sys.implementation.version],
        "python_bytecode_magic_number": importlib.util.MAGIC_NUMBER.hex(),
        "python_exe": "install/bin/python3.11",
        "python_paths": {
            "include": "install/include/python3.11",
            "stdlib": "install/lib/python3.11",
        },
        "python_paths_abstract": {},
        "python_config_vars": {},
        "python_stdlib_test_packages": [],
        "python_suffixes": {
            "source": importlib.machinery.SOURCE_SUFFIXES,
            "bytecode": importlib.machinery.BYTECODE_SUFFIXES,
            "debug_bytecode": importlib.machinery.BYTECODE_SUFFIXES,
            "optimized_bytecode": importlib.machinery.BYTECODE_SUFFIXES,
            "extension": [_suffix(target), ".abi3.so", ".so"],
        },
        "python_symbol_visibility": "global-default",
        "python_extension_module_loading": ["builtin", "shared-library"],
        "libpython_link_mode": "static",
        "crt_features": [],
        "run_tests": "",
        "licenses": ["Python-2.0"],
        "license_path": "install/lib/python3.11/LICENSE.txt",
        "build_info": {
            "core": {
                "objs": ["build/python.o"],
                "links": [{"name": name, "system": True} for name in ("m", "dl", "util", "rt")],
            },
            "extensions": {name: [_describe_builtin(name, init)] for name, init in builtin.items()},
            "inittab_object": "build/config.o",
            "inittab_source": "",
            "inittab_cflags": [],
            "object_file_format": "elf",
        },
    }


def _describe_builtin(name: str, init_function: str) -> dict[str, object]:
    return {
        "in_core": name != "zlib",
        "init_fn": init_function,
        "links": [{"name": "z", "path_static": "build/libz.a"}] if name == "zlib" else [],
        "objs": [],
        "required": True,
        "variant": "default",
    }
