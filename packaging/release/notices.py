"""The licences of everything that is frozen inside one target's executable."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import PathDistribution
from pathlib import Path

from freeze.conda_python import packages
from freeze.launcher import CRATE
from freeze.stages import CHECKOUT, BuildError, files_under, stage
from freeze.standalone_python import LICENCES, standalone_distribution
from freeze.targets import TARGETS, Target, this_machine
from freeze.toolchain import conda, toolchain
from freeze.wheels import wheels

NOTICES = "THIRD-PARTY-NOTICES.txt"

_PREFACE = """\
Learner for {target}: the licences of the software inside it

Learner's own code has no licence yet. The executable also holds the components
below, each under its own terms, which nothing here restricts. Their source is
published by their makers under these names and versions. Those
from conda-forge are built from it by that project's recipes, with their patches.
"""
_RULE = "=" * 79
_LICENCE_FILE = re.compile(r"LICEN[CS]E|COPYING|COPYRIGHT|NOTICE|AUTHORS|UNLICENSE", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")

# The libraries that wheels bring, each with the conda-forge package that has its licence.
# pyzmq has those of its own two.
_INSIDE_WHEELS = {
    "libcrypto": "openssl",
    "libgit2": "libgit2",
    "libpcre": "pcre",
    "libsodium": None,
    "libssh2": "libssh2",
    "libssl": "openssl",
    "libzmq": None,
}
# Compiled into PyYAML's native module, so no file name shows it.
_LIBYAML = "yaml"
_NAMES = {
    "python": "CPython",
    "libstdcxx": "libstdc++",
    "libsqlite": "libsqlite3",
    "libgcc": "libgcc_s",
}


@dataclass(frozen=True)
class Component:
    title: str
    texts: list[str]


def notices(target: Target) -> str:
    libraries = wheels(target).folder
    components = [
        *_python(target),
        *(_wheel(folder) for folder in sorted(libraries.glob("*.dist-info"))),
        *_inside_wheels(libraries),
        *_crates(target),
    ]
    return _render(target, [*components, *_cited_by(components)])


def _python(target: Target) -> Iterator[Component]:
    if target.is_macos:
        for file in files_under(standalone_distribution(target).folder / LICENCES):
            name = file.stem.removeprefix("LICENSE.")
            yield Component(f"{name}, if python-build-standalone links it", [_read(file)])
        return
    for package in sorted(packages(target).folder.iterdir()):
        about = json.loads((package / "info/index.json").read_text())
        name = _NAMES.get(package.name, package.name)
        title = f"{name} {about['version']} (conda-forge; {about['license']})"
        is_sqlite = package.name == "libsqlite"
        yield Component(title, ["In the public domain."] if is_sqlite else _licences_of(package))


def _licences_of(package: Path) -> list[str]:
    # GCC's libraries keep theirs among their files.
    files = [*files_under(package / "info/licenses"), *files_under(package / "share/licenses")]
    if not files:
        raise BuildError(f"conda-forge's {package.name} holds no licence, so it cannot be shipped.")
    return [_read(file) for file in files]


def _wheel(folder: Path) -> Component:
    wheel = PathDistribution(folder)
    texts = [_read(f) for f in files_under(folder) if _LICENCE_FILE.match(f.name)]
    if not texts:
        raise BuildError(f"The wheel of {wheel.name} holds no licence, so it cannot be shipped.")
    if parts := sorted({part for bill in folder.glob("sboms/*") for part in _parts_in(bill)}):
        texts.append("\n".join([f"{wheel.name} is built from:", *parts]))
    return Component(f"{wheel.name} {wheel.version} (Python)", texts)


def _parts_in(bill_of_materials: Path) -> Iterator[str]:
    for part in json.loads(bill_of_materials.read_text()).get("components", []):
        terms = [e.get("expression") or e["license"].get("id") for e in part.get("licenses", [])]
        if any(terms):
            yield f"  {part['name']} {part.get('version', '')}: {', '.join(filter(None, terms))}"


def _inside_wheels(libraries: Path) -> Iterator[Component]:
    wanted = sorted({_LIBYAML, *filter(None, _INSIDE_WHEELS.values())})
    sources = stage(
        CHECKOUT / "build/release/licences",
        wanted,
        lambda folder: conda("unpack", folder, "linux-64", wanted),
    ).folder
    files = [*libraries.glob("*.libs/*"), *libraries.glob("*/.dylibs/*")]
    for name in sorted({re.split(r"[-.]", file.name)[0] for file in files}):
        if name not in _INSIDE_WHEELS:
            raise BuildError(f"A wheel now brings {name}. Add its licence in {__file__}.")
        if package := _INSIDE_WHEELS[name]:
            yield Component(f"{name}, inside a wheel", _licences_of(sources / package))
        else:
            yield Component(f"{name}, inside a wheel", ["Its notice is among pyzmq's, above."])
    yield Component("LibYAML, inside a wheel", _licences_of(sources / _LIBYAML))


def _crates(target: Target) -> Iterator[Component]:
    options = ["--locked", "--format-version", "1", "--filter-platform", target.rust_triple]
    tools = toolchain(TARGETS[this_machine()])
    crates = json.loads(tools.run("cargo", "metadata", *options, cwd=CRATE))["packages"]
    yield Component("The Rust standard library", [_by_name("MIT OR Apache-2.0")])
    for crate in (crate for crate in crates if crate["source"]):
        files = sorted(filter(Path.is_file, Path(crate["manifest_path"]).parent.iterdir()))
        texts = [_read(file) for file in files if _LICENCE_FILE.match(file.name)]
        title = f"{crate['name']} {crate['version']} (Rust; {crate['license']})"
        yield Component(title, texts or [_by_name(crate["license"])])


def _by_name(expression: str) -> str:
    """Point to the standard text, for a component that brings none."""
    for name in re.findall(r"[\w.-]+", expression):
        if (_COMMON_LICENCES / name).exists():
            return f"Licensed {expression}. See {_COMMON_LICENCES / name}, given below."
    raise BuildError(f"A crate has no licence file, and there is no text for {expression}.")


def _cited_by(components: list[Component]) -> Iterator[Component]:
    """The standard texts that `_by_name` cites. The LGPL and GCC's exception build on the GPL."""
    everything = "\n".join(text for component in components for text in component.texts)
    cited = {"GPL-3", *re.findall(rf"{_COMMON_LICENCES}/([\w.-]*\w)", everything)}
    for file in (_COMMON_LICENCES / name for name in sorted(cited)):
        if file.exists():
            yield Component(str(file), [_read(file)])


def _render(target: Target, components: list[Component]) -> str:
    sections = [_PREFACE.format(target=target.name), *(f"  {c.title}" for c in components)]
    first_under: dict[str, str] = {}
    for component in components:
        sections.append(f"\n{_RULE}\n{component.title}\n{_RULE}")
        for text in dict.fromkeys(component.texts):
            title = first_under.setdefault(text, component.title)
            sections.append(f"\n{text}" if title == component.title else f"\nAs under: {title}")
    return "\n".join(sections) + "\n"


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip("\n")
