"""A minimal Debian 12 with git and no Python, entered with chroot."""

import os

from tests.packaging import KEPT, run
from tests.support import OUTER_ENV

_IMAGE = KEPT / "bookworm.tar"
_ENV = {"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "DEBIAN_FRONTEND": "noninteractive"}


class DebianRoot:
    def __init__(self, folder):
        assert os.geteuid() == 0, "making a Debian root with an ordinary user in it needs root"
        if not _IMAGE.exists():
            KEPT.mkdir(parents=True, exist_ok=True)
            draft = KEPT / f"draft-{os.getpid()}.tar"
            options = ["--mode=unshare", "--variant=apt", "--include=git"]
            run("mmdebstrap", *options, "bookworm", draft, env=OUTER_ENV)
            draft.rename(_IMAGE)
        folder.mkdir()
        run("tar", "-xf", _IMAGE, "-C", folder)
        self.folder = folder
        # Whatever apt installs from here on comes from the test's own repository.
        (self / "etc/apt/sources.list").unlink()
        self.as_root("useradd --create-home user")

    def __truediv__(self, name):
        return self.folder / name

    def as_root(self, script, **options):
        namespaces = ["unshare", "--pid", "--kill-child", "--mount-proc", f"--root={self.folder}"]
        return run(*namespaces, "sh", "-ec", script, env=_ENV, **options)

    def as_user(self, script, **options):
        (self / "tmp/script").write_text(script)
        return self.as_root("exec runuser --login user -c 'sh -e /tmp/script'", **options)
