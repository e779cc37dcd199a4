"""A minimal Debian with git and nothing else, in a folder, with namespaces of its own."""

import os
import shlex
import shutil

from tests.packaging import KEPT, run
from tests.support import OUTER_ENV

_ENV = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"}

# Without the move, Linux would refuse the user namespaces that some tests make inside.
# The shell stays as process 1, to reap orphans. Their zombies would use up the machine's ids.
_ENTER = """
mount --bind "$0" "$0"
cd "$0"
mount -t proc proc proc
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
mount -t tmpfs tmpfs dev/shm
mount --no-mtab --move . /
chroot . "$@"
exit
"""


class DebianRoot:
    def __init__(self, folder, suite):
        assert os.geteuid() == 0, "making a Debian root with an ordinary user in it needs root"
        image = KEPT / f"{suite}.tar"
        if not image.exists():
            KEPT.mkdir(parents=True, exist_ok=True)
            draft = KEPT / f"draft-{os.getpid()}.tar"
            options = ["--mode=unshare", "--variant=apt", "--include=git"]
            run("mmdebstrap", *options, suite, draft, env=OUTER_ENV)
            draft.rename(image)
        folder.mkdir()
        run("tar", "-xf", image, "-C", folder)
        self.folder = folder
        self.env = {}
        (self / "etc/hosts").write_text(f"127.0.0.1 localhost {os.uname().nodename}\n")
        run("useradd", "--root", folder, "--create-home", "--shell=/bin/bash", "user", env=_ENV)

    def __truediv__(self, name):
        return self.folder / name

    def share_the_network(self):
        """Reach the package indexes as this machine does, which may be through a proxy."""
        shutil.copy("/etc/resolv.conf", self / "etc")
        self.env |= {k: v for k, v in OUTER_ENV.items() if k.lower().endswith("_proxy")}
        if authorities := OUTER_ENV.get("SSL_CERT_FILE"):
            shutil.copy(authorities, self / "etc/authorities.pem")
            names = ["SSL_CERT_FILE", "PIP_CERT", "CARGO_HTTP_CAINFO", "NODE_EXTRA_CA_CERTS"]
            self.env |= dict.fromkeys(names, "/etc/authorities.pem")

    def as_root(self, script, **options):
        return self.run_as("root", script, **options)

    def as_user(self, script, **options):
        return self.run_as("user", script, **options)

    def run_as(self, name, script, **options):
        """Run a script in a login shell of `name`."""
        settings = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in self.env.items())
        namespaces = ["unshare", "--pid", "--kill-child", "--mount", "sh", "-ec", _ENTER]
        login = ["runuser", "--login", name, "-c", f"set -e\n{settings}{script}"]
        return run(*namespaces, self.folder, *login, env=_ENV, **options)
