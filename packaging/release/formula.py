"""Homebrew: a bottle of each target, and the formula with the checksums of what was really made."""

import shutil
import string
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from freeze.distribution import sha256
from freeze.executable import publish
from freeze.link import EXECUTABLE
from freeze.stages import CHECKOUT
from freeze.targets import OLDEST_GLIBC

from release.archive import archive
from release.notices import NOTICES
from release.project import Project

_TEMPLATE = CHECKOUT / "packaging/homebrew/learner.rb.in"
_PROCESSORS = {"arm64": "arm", "x86_64": "intel"}

# A Mac pours the bottle of any earlier macOS, and Big Sur is our oldest.
_TAGS = {
    "macos-arm64": "arm64_big_sur",
    "macos-x86_64": "big_sur",
    "linux-arm64": "arm64_linux",
    "linux-x86_64": "x86_64_linux",
}
# Where the formula's `install` puts each file of the archive.
_IN_THE_KEG = {
    "completions/learner.bash": "etc/bash_completion.d/learner",
    "completions/_learner": "share/zsh/site-functions/_learner",
    "completions/learner.fish": "share/fish/vendor_completions.d/learner.fish",
    NOTICES: f"share/doc/learner/{NOTICES}",
}


def bottle(project: Project, target: str, contents: Path, output: Path) -> Path:
    """Without a bottle Homebrew demands a compiler, even of a formula that only copies files."""
    with tempfile.TemporaryDirectory() as folder:
        keg = Path(folder, "learner", project.version)
        publish(contents / EXECUTABLE, keg / "bin")
        shutil.copytree(contents / "man", keg / "share/man/man1")
        for name, place in _IN_THE_KEG.items():
            (keg / place).parent.mkdir(parents=True)
            shutil.copy(contents / name, keg / place)
        return archive(project, keg.parent, output / _bottle_name(project, target))


def _bottle_name(project: Project, target: str) -> str:
    return f"learner-{project.version}.{_TAGS[target]}.bottle.tar.gz"


def formula(project: Project, archives: Mapping[str, Path], output: Path) -> str:
    """Render the formula for `archives`, which maps targets to files in `output`, with bottles."""
    downloads = project.downloads or output.resolve().as_uri()
    blocks = ["\n".join(_system(system, archives, downloads)) for system in ("macos", "linux")]
    bottles = [
        f"    sha256 cellar: :any_skip_relocation, {tag}: "
        f'"{sha256(output / _bottle_name(project, target))}"'
        for target, tag in _TAGS.items()
        if target in archives
    ]
    return string.Template(_TEMPLATE.read_text()).substitute(
        summary=project.summary,
        homepage=f'  homepage "{project.address}"\n' if project.address else "",
        version=project.version,
        root_url=downloads,
        bottles="\n".join(bottles),
        downloads="\n\n".join(blocks),
        glibc=OLDEST_GLIBC,
    )


def _system(system: str, archives: Mapping[str, Path], downloads: str) -> Iterator[str]:
    yield f"  on_{system} do"
    for processor, block in _PROCESSORS.items():
        target = f"{system}-{processor}"
        yield f"    on_{block} do"
        if target not in archives:
            # Homebrew cannot load a formula that lacks a URL on some platform. So a target that was
            # left out names another's archive, and a requirement that refuses it.
            target = max(archives, key=lambda name: name.startswith(system))
            its_system, _, its_processor = target.partition("-")
            needed = f"arch: :{its_processor}" if its_system == system else f":{its_system}"
            yield f"      depends_on {needed}"
        yield f'      url "{downloads}/{archives[target].name}"'
        yield f'      sha256 "{sha256(archives[target])}"'
        yield "    end"
    yield "  end"
