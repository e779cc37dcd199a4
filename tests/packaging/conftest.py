import shutil
import tarfile

import pytest

from tests.packaging import package, run
from tests.packaging.signing import make_key
from tests.support import OUTER_ENV, ROOT


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """What scripts/package makes of dist/learner."""
    folder = tmp_path_factory.mktemp("release")
    (folder / "executables/linux-x86_64").mkdir(parents=True)
    shutil.copy(ROOT / "dist/learner", folder / "executables/linux-x86_64")
    package("--executables", folder / "executables", "--output", folder / "release")
    return folder / "release"


@pytest.fixture(scope="session")
def unpacked(release, tmp_path_factory):
    """The one folder in the release's archive."""
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(*release.glob("*-linux-x86_64.tar.gz")) as archive:
        archive.extractall(folder)
    [contents] = folder.iterdir()
    return contents


@pytest.fixture(scope="session")
def key(tmp_path_factory):
    return make_key(tmp_path_factory.mktemp("key") / "secret.asc")


@pytest.fixture
def clone(sandbox):
    """The checkout as a repository that others would clone, uncommitted work included."""
    repo = sandbox.repo(name="learner-source")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in run(*listing, cwd=ROOT, env=OUTER_ENV).split("\0"):
        if (ROOT / name).is_file():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repo / name)
    repo.commit()
    return repo
