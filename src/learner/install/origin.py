"""How this copy of Learner was installed, and so how it is upgraded and removed."""

import glob
import json
import os
import re
import shlex
import sys
from dataclasses import dataclass

from learner import textfile
from learner.errors import LearnerError
from learner.hosts.wiring import receipt as receipts

_DPKG_LISTS = "/var/lib/dpkg/info/learner*.list"
_VERSION = re.compile(r"v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_ANSWER_LIMIT = 1024
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Origin:
    name: str
    description: str
    upgrade: str
    removal: str


def detect(executable: str) -> Origin:
    real = os.path.realpath(executable)
    if "/Cellar/learner/" in real:
        return Origin("homebrew", "with Homebrew", "brew upgrade learner", "brew uninstall learner")
    if any(real in (textfile.read_text(f) or "").split("\n") for f in glob.glob(_DPKG_LISTS)):
        upgrade = "sudo apt update && sudo apt install --only-upgrade learner"
        return Origin("apt", "with apt", upgrade, "sudo apt remove learner")
    if not getattr(sys, "frozen", False):
        return _of_wheel()
    removal = shlex.join(["rm", real, *filter(os.path.lexists, _aliases_of(real))])
    receipt = receipts.load()
    if receipt and receipt.checkout and os.path.realpath(receipt.executable) == real:
        upgrade = f"cd {shlex.quote(receipt.checkout)} && git pull && scripts/install"
        return Origin("source", "by scripts/install", upgrade, removal)
    upgrade = f"install -m 755 NEW/learner {shlex.quote(real)}"
    return Origin("archive", "from an archive; NEW is a newer one, unpacked", upgrade, removal)


def version_at(url: str) -> str:
    """The `X.Y.Z` that a URL serves."""
    import requests

    remedy = "Check LEARNER_VERSION_URL, or unset it."
    try:
        with requests.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as response:
            response.raise_for_status()
            answer = textfile.decode(next(response.iter_content(_ANSWER_LIMIT), b"")).strip()
    except (requests.RequestException, ValueError) as error:
        raise LearnerError(f"Cannot fetch {url}: {error}\n{remedy}") from error
    if not _VERSION.fullmatch(answer):
        raise LearnerError(f"{url} does not hold a version like 1.2.3.\n{remedy}")
    return answer.removeprefix("v")


def is_newer(version: str, than: str) -> bool:
    return [int(part) for part in version.split(".")] > [int(part) for part in than.split(".")]


def _aliases_of(program: str) -> list[str]:
    return [f"{os.path.dirname(program)}/learner-{verb}" for verb in ("install", "uninstall")]


def _of_wheel() -> Origin:
    # Never the bare name: on a package index, `learner` may be somebody else's.
    source = shlex.quote(_source_of_wheel())
    if os.path.exists(f"{sys.prefix}/pipx_metadata.json"):
        return Origin(
            "pipx", "with pipx", f"pipx install --force {source}", "pipx uninstall learner"
        )
    if os.path.exists(f"{sys.prefix}/uv-receipt.toml"):
        upgrade = f"uv tool install --reinstall {source}"
        return Origin("uv", "with uv tool", upgrade, "uv tool uninstall learner")
    pip = f"{shlex.quote(sys.executable)} -m pip"
    return Origin(
        "wheel", "as a wheel", f"{pip} install --upgrade {source}", f"{pip} uninstall learner"
    )


def _source_of_wheel() -> str:
    """The repository or folder that the installer recorded, or a stand-in for a newer wheel."""
    from importlib import metadata

    try:
        direct = json.loads(metadata.distribution("learner").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        direct = {}
    if "vcs_info" in direct:
        return f"{direct['vcs_info']['vcs']}+{direct['url']}"
    return str(direct["url"]) if "dir_info" in direct else "NEWER.whl"
