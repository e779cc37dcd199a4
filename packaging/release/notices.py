"""The licences of everything that is frozen inside one target's executable."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import PathDistribution
from pathlib import Path

from freeze import debian
from freeze.launcher import CRATE
from freeze.native import SYSTEM_LIBRARIES
from freeze.rust import cargo
from freeze.stages import CHECKOUT, BuildError, files_under, run
from freeze.standalone_python import LICENCES, standalone_distribution
from freeze.targets import DEBIAN, Target
from freeze.wheels import wheels

NOTICES = "THIRD-PARTY-NOTICES.txt"

_PREFACE = """\
Learner for {target}: the licences of the software inside it

Learner's own code has no licence yet. The executable also holds the components
below, each under its own terms, which nothing here restricts. Their source is
unchanged, and is published by their makers under these names and versions; for
those taken from Debian 12, `apt source PACKAGE` fetches it.
"""
_RULE = "=" * 79
_LICENCE_FILE = re.compile(r"LICEN[CS]E|COPYING|COPYRIGHT|NOTICE|AUTHORS|UNLICENSE", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")

_FROM_DEBIAN = {
    "CPython": "libpython3.11-minimal",
    "Expat": "libexpat1",
    "zlib": "zlib1g",
}
# The libraries that wheels bring. Debian's notice stands in where the wheel has none; pyzmq has.
_INSIDE_WHEELS = {
    "libcrypto": "libssl3",
    "libgit2": "libgit2-1.5",
    "libpcre": "libpcre3",
    "libsodium": None,
    "libssh2": "libssh2-1",
    "libssl": "libssl3",
    "libzmq": None,
}
# Compiled into PyYAML's native module, so no file name shows it.
_LIBYAML = "libyaml-0-2"


@dataclass(frozen=True)
class Component:
    title: str
    texts: list[str]


def notices(target: Target) -> str:
    libraries = wheels(target).folder
    docs = _debian_docs()
    components = [
        *_python(target, docs),
        *_system_libraries(target, docs),
        *(_wheel(folder) for folder in sorted(libraries.glob("*.dist-info"))),
        *_inside_wheels(libraries, docs),
        *_crates(target),
    ]
    return _render(target, [*components, *_cited_by(components)])


def _debian_docs() -> Path:
    packages = [*_FROM_DEBIAN.values(), *SYSTEM_LIBRARIES.values(), *_INSIDE_WHEELS.values()]
    # libgcc's and libstdc++'s folders are links to that of gcc-12-base.
    wanted = [*filter(None, packages), _LIBYAML, "gcc-12-base"]
    architecture = run("dpkg", "--print-architecture").strip()
    unpacked = debian.unpacked(CHECKOUT / "build/release/licences", architecture, wanted)
    return unpacked.folder / "usr/share/doc"


def _from_debian(title: str, package: str, docs: Path) -> Component:
    return Component(title, [_read(docs / package / "copyright")])


def _python(target: Target, docs: Path) -> Iterator[Component]:
    if target.python == DEBIAN:
        for name, package in _FROM_DEBIAN.items():
            yield _from_debian(f"{name}, from Debian's {package}", package, docs)
        return
    for file in files_under(standalone_distribution(target).folder / LICENCES):
        name = file.stem.removeprefix("LICENSE.")
        yield Component(f"{name}, if python-build-standalone links it", [_read(file)])


def _system_libraries(target: Target, docs: Path) -> Iterator[Component]:
    for name, package in () if target.is_macos else SYSTEM_LIBRARIES.items():
        yield _from_debian(f"{name}, as in Debian's {package}", package, docs)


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


def _inside_wheels(libraries: Path, docs: Path) -> Iterator[Component]:
    files = [*libraries.glob("*.libs/*"), *libraries.glob("*/.dylibs/*")]
    for name in sorted({re.split(r"[-.]", file.name)[0] for file in files}):
        if name not in _INSIDE_WHEELS:
            raise BuildError(f"A wheel now brings {name}. Add its licence in {__file__}.")
        if package := _INSIDE_WHEELS[name]:
            yield _from_debian(f"{name}, inside a wheel", package, docs)
        else:
            yield Component(f"{name}, inside a wheel", ["Its notice is among pyzmq's, above."])
    yield _from_debian("LibYAML, inside a wheel", _LIBYAML, docs)


def _crates(target: Target) -> Iterator[Component]:
    options = ["--locked", "--format-version", "1", "--filter-platform", target.rust_triple]
    crates = json.loads(cargo("metadata", *options, cwd=CRATE))["packages"]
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
    """Debian's notices cite files that other systems lack. The LGPL builds on the GPL."""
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
