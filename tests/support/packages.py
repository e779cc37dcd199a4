"""Published Python packages, fetched with pip."""

import subprocess
import zipfile

from tests.support import OUTER_ENV


def unpack_wheel(release, downloads, target, endings=("",)):
    """Fetch a pinned release into `downloads`, and put its files with those endings in `target`."""
    pip = ["python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    # Not in a sealed environment: pip needs the user's own index settings.
    done = subprocess.run(
        [*pip, "-d", downloads, release], env=OUTER_ENV, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(next(downloads.glob("*.whl"))) as wheel:
        wheel.extractall(target, [name for name in wheel.namelist() if name.endswith(endings)])
