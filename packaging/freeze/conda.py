"""Gets packages from conda-forge: `python -m freeze.conda install|unpack FOLDER SUBDIR SPEC...`.

`install` makes an environment for this machine. `unpack` puts each package, without what it depends
on, into a folder of its own name. scripts/setup runs this with whichever Python the machine has,
so it must work on Python 3.8.
"""

from __future__ import annotations

import asyncio
import os
import re
import sys
from pathlib import Path

import rattler
from rattler.package_streaming import download_and_extract

_CACHE = Path(__file__).resolve().parents[2] / "build/downloads/conda"
_CLIENT = rattler.Client.default_client()
_GATEWAY = rattler.Gateway(_CACHE / "index", client=_CLIENT)


def _channel() -> rattler.Channel:
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
    return rattler.Channel("conda-forge", rattler.ChannelConfig(mirror) if mirror else None)


async def install(folder: Path, subdir: rattler.Platform, specs: list[str]) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(
        [_channel()], specs, _GATEWAY, [subdir, "noarch"], virtual_packages=machine
    )
    await rattler.install(records, folder, _CACHE, client=_CLIENT, show_progress=False)
    # The folder's name has just been pasted into Python source, where a quote would end a string.
    escaped = re.sub(r"""['"\\]""", r"\\\g<0>", str(folder))
    for file in folder.glob("lib/python3.11/_sysconfigdata*.py"):
        file.write_bytes(file.read_bytes().replace(os.fsencode(folder), os.fsencode(escaped)))


async def unpack(folder: Path, subdir: rattler.Platform, specs: list[str]) -> None:
    for spec in specs:
        [records] = await _GATEWAY.query([_channel()], [subdir], [spec], recursive=False)
        if not records:
            raise LookupError(f"there is no {spec} for {subdir}")
        record = max(records, key=lambda record: (record.version, record.build_number))
        destination = folder / record.name.normalized
        await download_and_extract(_CLIENT, record.url, destination, record.sha256)


def main(verb: str, folder: str, subdir: str, *specs: str) -> int:
    action = {"install": install, "unpack": unpack}[verb]
    platform = rattler.Platform.current() if subdir == "here" else rattler.Platform(subdir)
    try:
        asyncio.run(action(Path(folder).resolve(), platform, list(specs)))
    except Exception as error:
        print(f"Cannot get {', '.join(specs)} from conda-forge: {error}", file=sys.stderr)
        print("Check the network. CONDA_CHANNEL_ALIAS names a mirror.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    # rattler's threads can crash an interpreter that is shutting down.
    os._exit(main(*sys.argv[1:]))
