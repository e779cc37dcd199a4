"""The Debian package: packaging/debian around a finished executable."""

import email.utils
import shutil
import tempfile
from pathlib import Path

from freeze.stages import CHECKOUT, BuildError, run
from freeze.targets import OLDEST_GLIBC, Target

from release.project import Project, maintainer

_CHANGELOG = """\
learner ({version}) stable; urgency=medium

  * Release {version}.

 -- {maintainer}  {date}
"""


def deb(project: Project, target: Target, contents: Path, output: Path) -> Path:
    architecture = target.debian_architecture
    if not shutil.which("dh"):
        raise BuildError("Packaging needs Debian or Ubuntu, and `apt install debhelper`.")
    with tempfile.TemporaryDirectory() as workshop:
        source = Path(workshop, "learner")
        shutil.copytree(contents, source, symlinks=True)
        _write_packaging(project, source / "debian")
        run(
            *("dpkg-buildpackage", "--build=binary", "--no-sign", "--no-check-builddeps"),
            f"--host-arch={architecture}",
            cwd=source,
        )
        name = f"learner_{project.version}_{architecture}.deb"
        return Path(shutil.move(Path(workshop, name), output / name))


def _write_packaging(project: Project, folder: Path) -> None:
    shutil.copytree(CHECKOUT / "packaging/debian", folder)
    fields = f"Maintainer: {maintainer()}\n"
    if project.address:
        fields += f"Homepage: {project.address}\n"
    control = folder / "control"
    text = control.read_text().replace("@GLIBC@", OLDEST_GLIBC)
    control.write_text(text.replace("\n\n", f"\n{fields}\n", 1))
    date = email.utils.formatdate(project.timestamp).replace("-0000", "+0000")
    changelog = _CHANGELOG.format(version=project.version, maintainer=maintainer(), date=date)
    (folder / "changelog").write_text(changelog)
