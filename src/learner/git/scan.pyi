"""Looking at many files at once. Only the executable has it: packaging/launcher/src/scan.rs.

A stamp is a file's inode, size and change time. A file that has only just changed could change
again and keep all three, so it gets a stamp that will never be seen again.
"""

def stamps(paths: list[bytes]) -> bytes:
    """Every file's stamp, through links, in one value. A missing file's is empty."""

def listings(
    folders: list[bytes], most_bytes: int, seconds: float
) -> list[tuple[bytes, bytes] | None]:
    """Each folder's files and links as `STAMP/NAME`, and its subfolders' names, each with a NUL.

    None for a folder that cannot be read, or not within the two limits, which are for them all.
    """

def may_hold(
    folders: list[tuple[bytes, bytes]], word: bytes, largest: int, seconds: float
) -> list[bytes]:
    """Each folder's listing, less the links and the files read whole that lack the word.

    A folder's path ends with a slash. NULs in a file are passed over.
    """
