"""Debian's Python 3.11, repackaged as the kind of distribution that PyOxidizer takes."""

import hashlib
import importlib.machinery
import importlib.util
import json
import platform
import re
import shutil
import sys
from pathlib import Path

from freeze.stages import BuildError, Stage, run, stage
from freeze.targets import Target

ARCHIVE = "python.tar.zst"
CHECKSUM = "python.sha256"
NATIVE_MODULES = "lib-dynload"

_STDLIB = Path("/usr/lib/python3.11")
_STATIC_LIBRARIES = {"zlib": "z", "pyexpat": "expat"}


def debian_distribution(build: Path, target: Target) -> Stage:
    """Make `ARCHIVE`, its `CHECKSUM` and a folder of the `NATIVE_MODULES` that it leaves out."""
    config = _STDLIB / f"config-3.11-{target.multiarch}"
    # Unlike its -pic sibling, this archive is profile-optimised and needs no relocating at start.
    libpython = config / "libpython3.11.a"
    if not libpython.exists():
        raise BuildError(f"{libpython} is missing. Building needs Debian 12's libpython3.11-dev.")
    libraries = [
        Path("/usr/lib", target.multiarch, f"lib{name}.a") for name in _STATIC_LIBRARIES.values()
    ]

    def make(folder: Path) -> None:
        root = folder / "python"
        _copy_installation(root / "install", target)
        for part in ("core", "lib"):
            (root / "build" / part).mkdir(parents=True)
        run("ar", "x", libpython, cwd=root / "build/core")
        for library in libraries:
            shutil.copy(library, root / "build/lib")
        description = _describe(root, target, (config / "config.c").read_text())
        (root / "PYTHON.json").write_text(json.dumps(description, indent=1))
        run("tar", "--zstd", "-cf", ARCHIVE, "python", cwd=folder)
        shutil.rmtree(root)
        (folder / CHECKSUM).write_text(hashlib.sha256((folder / ARCHIVE).read_bytes()).hexdigest())
        (folder / NATIVE_MODULES).mkdir()
        for module in (_STDLIB / NATIVE_MODULES).glob(f"*-{target.multiarch}.so"):
            shutil.copy(module, folder / NATIVE_MODULES)

    # A security update of any of these must reach the executable.
    installed = [f"{file.stat().st_mtime_ns}" for file in [libpython, *libraries]]
    return stage(build / "distribution", [repr(target), *installed], make)


def _copy_installation(install: Path, target: Target) -> None:
    (install / "bin").mkdir(parents=True)
    # PyOxidizer runs this one to compile bytecode, so it is the build machine's on any target.
    shutil.copy("/usr/bin/python3.11", install / "bin")
    shutil.copytree(
        _STDLIB,
        install / "lib/python3.11",
        ignore=shutil.ignore_patterns("config-3.11-*", "sitecustomize.py", "test"),
    )
    include = install / "include/python3.11"
    shutil.copytree("/usr/include/python3.11", include)
    shutil.copy(f"/usr/include/{target.multiarch}/python3.11/pyconfig.h", include)


def _describe(root: Path, target: Target, config_c: str) -> dict[str, object]:
    builtin = re.findall(r'^\s*\{"(\w+)", (\w+)\},', config_c, re.MULTILINE)
    return {
        "version": "7",
        "target_triple": target.rust_triple,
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
