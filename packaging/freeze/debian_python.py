"""Debian's Python 3.11, repackaged as the kind of distribution that PyOxidizer takes."""

import importlib.machinery
import importlib.util
import platform
import re
import shutil
import sys
from pathlib import Path

from freeze import distribution
from freeze.distribution import NATIVE_MODULES
from freeze.stages import BuildError, Stage, run, stage
from freeze.targets import TARGETS, Target, this_machine

_STDLIB = "usr/lib/python3.11"
_STATIC_LIBRARIES = {"zlib": "z", "pyexpat": "expat"}

# _hashlib, _typing and _uuid are left out: Python does their work without them, sooner than it
# could load them. So are _bz2 and _lzma, which every import of shutil would load.
_STANDARD_MODULES = [
    *("_asyncio", "_contextvars", "_ctypes", "_decimal", "_json", "_multiprocessing"),
    *("_posixshmem", "_queue", "_sqlite3", "_ssl", "_zoneinfo", "mmap", "resource", "termios"),
    *("_multibytecodec", "_codecs_cn", "_codecs_hk", "_codecs_iso2022", "_codecs_jp"),
    *("_codecs_kr", "_codecs_tw"),
]


def debian_distribution(target: Target, sysroot: Stage) -> Stage:
    stdlib = sysroot.folder / _STDLIB
    config = stdlib / f"config-3.11-{target.multiarch}"
    # Unlike its -pic sibling, this archive is profile-optimised and needs no relocating at start.
    libpython = config / "libpython3.11.a"
    if not libpython.exists():
        raise BuildError(f"{libpython} is missing. Building needs Debian 12's libpython3.11-dev.")
    libraries = [
        sysroot.folder / "usr/lib" / target.multiarch / f"lib{name}.a"
        for name in _STATIC_LIBRARIES.values()
    ]

    def make(folder: Path) -> None:
        root = folder / "python"
        _copy_installation(sysroot.folder, root / "install", target)
        for part in ("core", "lib"):
            (root / "build" / part).mkdir(parents=True)
        run("ar", "x", libpython, cwd=root / "build/core")
        for library in libraries:
            shutil.copy(library, root / "build/lib")
        distribution.pack(folder, _describe(root, target, (config / "config.c").read_text()))
        for name in _STANDARD_MODULES:
            module = f"{name}.cpython-311-{target.multiarch}.so"
            shutil.copy(stdlib / NATIVE_MODULES / module, folder / NATIVE_MODULES)

    # A security update of any of these must reach the executable.
    installed = [f"{file.stat().st_mtime_ns}" for file in [libpython, *libraries]]
    inputs: list[Stage | Path | str] = [
        repr(target),
        sysroot,
        Path(distribution.__file__),
        *installed,
    ]
    return stage(target.folder / "distribution", inputs, make)


def _copy_installation(sysroot: Path, install: Path, target: Target) -> None:
    (install / "bin").mkdir(parents=True)
    # PyOxidizer runs this one to compile bytecode, so it is the build machine's on any target.
    shutil.copy("/usr/bin/python3.11", install / "bin")
    shutil.copytree(
        sysroot / _STDLIB,
        install / "lib/python3.11",
        ignore=shutil.ignore_patterns("config-3.11-*", "sitecustomize.py", "test"),
    )
    include = install / "include/python3.11"
    shutil.copytree(sysroot / "usr/include/python3.11", include)
    shutil.copy(sysroot / f"usr/include/{target.multiarch}/python3.11/pyconfig.h", include)


def _describe(root: Path, target: Target, config_c: str) -> dict[str, object]:
    builtin = re.findall(r'^\s*\{"(\w+)", (\w+)\},', config_c, re.MULTILINE)
    return {
        "version": "7",
        # PyOxidizer asks this only to learn whether it can run `python_exe`.
        "target_triple": TARGETS[this_machine()].rust_triple,
        "optimizations": "pgo",
        "python_tag": "cp311",
        "python_abi_tag": "cp311",
        "python_platform_tag": f"linux-{target.rust_triple.partition('-')[0]}",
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
            "extension": [f".cpython-311-{target.multiarch}.so", ".abi3.so", ".so"],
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
                "objs": sorted(str(path.relative_to(root)) for path in root.glob("build/core/*.o")),
                "links": [{"name": name, "system": True} for name in ("m", "dl")],
            },
            "extensions": {name: [_describe_builtin(name, init)] for name, init in builtin},
            "inittab_object": "build/core/config.o",
            "inittab_source": "",
            "inittab_cflags": [],
            "object_file_format": "elf",
        },
    }


def _describe_builtin(name: str, init_function: str) -> dict[str, object]:
    library = _STATIC_LIBRARIES.get(name)
    return {
        "in_core": library is None,
        "init_fn": init_function,
        "links": [{"name": library, "path_static": f"build/lib/lib{library}.a"}] if library else [],
        "objs": [],
        "required": True,
        "variant": "default",
    }
