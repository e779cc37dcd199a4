"""The record in a secret gist."""

from __future__ import annotations

import re
import tempfile
from typing import Any

from learner import files
from learner.git import creating
from learner.sync import github
from learner.sync import snapshot as snapshots
from learner.sync.folder import Folder
from learner.sync.refusal import Refusal
from learner.sync.snapshot import LIMITS, MANIFEST, Snapshot

DESCRIPTION = "claude-learner-state"
ID = re.compile(r"[0-9A-Za-z]{1,64}")
# Past this, GitHub serves a file only to git.
_RAW_LIMIT = 10_000_000
_MOST_PAGES = 300


class Gist:
    """`id` is empty until the gist is found or made."""

    atomic = True

    def __init__(self, gist_id: str) -> None:
        if gist_id and not ID.fullmatch(gist_id):
            raise Refusal(
                "no-gist",
                f"{gist_id[:80]!r} is not a gist's id.\nChoose one with `learner sync use`.",
            )
        self.id = gist_id
        self._github = github.GitHub()
        self._present: set[str] = set()
        self._public = False

    @property
    def place(self) -> str:
        return url_of(self.id) if self.id else "a secret gist of your GitHub account"

    def manifest(self) -> bytes | None:
        """None if there is no gist yet."""
        found = self._read((MANIFEST,))
        return None if found is None else found.get(MANIFEST, b"")

    def read(self) -> Snapshot:
        found = self._read(tuple(LIMITS))
        if found is None:
            raise Refusal(
                "no-gist",
                "None of the gists that your token may list holds a Learner record.\n"
                "Run `learner sync push` on the machine that has it. If you have, name the gist: "
                "`learner sync pull URL`. A token without the gist scope may not see it.",
            )
        return found

    def write(self, snapshot: Snapshot, dropping: list[str], *, resuming: bool) -> None:
        """One request, so the gist changes whole or not at all. Call `manifest` first."""
        if self._public:
            raise Refusal(
                "public-gist",
                f"{self.place} is public, so nothing was sent.\n"
                "Delete it, and run `learner sync use gist` to get a secret one.",
            )
        sent: dict[str, object] = {n: {"content": data.decode()} for n, data in snapshot.items()}
        if self.id:
            # GitHub refuses to delete a file that is not there.
            sent |= dict.fromkeys(self._present.intersection(dropping))
            self._github.call("PATCH", f"/gists/{self.id}", {"files": sent})
        else:
            body = {"description": DESCRIPTION, "public": False, "files": sent}
            self.id = self._id_of(self._github.call("POST", "/gists", body)[0])

    def _read(self, names: tuple[str, ...]) -> Snapshot | None:
        self.id = self.id or self._find()
        if not self.id:
            return None
        gist = self._github.call("GET", f"/gists/{self.id}")[0]
        try:
            self._public, self._present = gist.get("public") is True, set(gist["files"])
            listed = {name: gist["files"][name] for name in names if gist["files"].get(name)}
            sizes = {name: int(file.get("size") or 0) for name, file in listed.items()}
            if large := [name for name, size in sizes.items() if size > LIMITS[name]]:
                raise snapshots.too_large(large[0], self.place)
            # A list of over 300 files is cut short too.
            if gist.get("truncated") or max(sizes.values(), default=0) > _RAW_LIMIT:
                return self._clone(gist.get("git_pull_url"))
            return {name: self._content(file, sizes[name]) for name, file in listed.items()}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._github.strange_reply() from None

    def _content(self, file: dict[str, Any], size: int) -> bytes:
        # Beside a large file, even a small one may come back empty.
        is_whole = not file.get("truncated") and (file.get("content") or not size)
        if not is_whole or file.get("encoding", "utf-8") != "utf-8":
            return snapshots.clean(self._github.download(file["raw_url"], size))
        return snapshots.clean((file.get("content") or "").encode())

    def _clone(self, url: object) -> Snapshot:
        """A secret gist's address is all that git needs, so the token stays out of this."""
        with tempfile.TemporaryDirectory() as folder:
            if cause := creating.clone(self._github.checked(url), folder, github.authorities()):
                raise Refusal(
                    "unreachable",
                    f"{self.place} is so large that only git can fetch it, and git failed: "
                    f"{cause}\nYour record is unchanged. Check your connection, then try again.",
                )
            self._present = set(files.names_in(folder))
            return Folder(folder).read()

    def _find(self) -> str:
        found = set()
        for page in range(1, _MOST_PAGES + 1):
            gists, more = self._github.call("GET", f"/gists?per_page=100&page={page}")
            if not isinstance(gists, list) or not all(isinstance(gist, dict) for gist in gists):
                break
            found |= {self._id_of(gist) for gist in gists if gist.get("description") == DESCRIPTION}
            if len(found) > 1:
                raise Refusal(
                    "ambiguous-gist",
                    "Several of your gists hold a Learner record:\n"
                    + "".join(f"  {url_of(gist_id)}\n" for gist_id in sorted(found))
                    + "Choose one with `learner sync use URL`.",
                )
            if not more:
                return found.pop() if found else ""
        raise self._github.strange_reply()

    def _id_of(self, gist: object) -> str:
        gist_id = gist.get("id") if isinstance(gist, dict) else None
        if not isinstance(gist_id, str) or not ID.fullmatch(gist_id):
            raise self._github.strange_reply()
        return gist_id


def url_of(gist_id: str) -> str:
    return f"https://gist.github.com/{gist_id}"
