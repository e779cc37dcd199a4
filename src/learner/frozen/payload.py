"""The groups of files inside the executable, as packaging/freeze/groups.py packs them."""

import marshal

# The path in the group, the size, whether it is executable, and where its data starts and ends.
File = tuple[str, int, bool, int, int]

providers: dict[str, str] = {}
"""The group that holds each top-level module."""

groups: dict[str, "Group"] = {}


class Group:
    __slots__ = ("_data", "_listing", "folder_name")

    def __init__(self, folder_name: str, listing: memoryview, data: memoryview) -> None:
        self.folder_name = folder_name
        self._listing = listing
        self._data = data

    def files(self) -> list[File]:
        files: list[File] = marshal.loads(self._listing)
        return files

    def read(self, file: File) -> bytes:
        import zlib

        _, size, _, start, end = file
        return zlib.decompress(self._data[start:end], bufsize=size)


def attach(packed: memoryview) -> None:
    listings = 4 + int.from_bytes(packed[:4], "little")
    places, modules, listings_size = marshal.loads(packed[4:listings])
    providers.update(modules)
    data = listings + listings_size
    for name, (digest, listing, content) in places.items():
        groups[name] = Group(
            f"{name}-{digest}", packed[listings + listing :], packed[data + content :]
        )
