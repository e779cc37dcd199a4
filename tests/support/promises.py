"""What docs/safety.md promises, judged from the files, from git and from what the test did.

Nothing here imports Learner or reads a snapshot's manifest. Everything written carries a number of
its own, and so does each cut's hint, which tells where each piece and each hole has got to.
"""

import os
import re
from contextlib import contextmanager
from dataclasses import dataclass, field

LIVE_SECONDS = 30 * 60
KEPT_SECONDS = 30 * 86400
OPEN, FINISHED, RESCUED = "learner/exercises/open", "learner/exercises/finished", "learner-saved"
PIECE = re.compile(r"\b7\d{5}\b")
HOLE = re.compile(r"# LEARNER-TODO: hole (\d+)")


@dataclass
class Cut:
    id: str
    original: str
    text: str
    client: object
    active_at: float
    # What git had been given before the cut.
    earlier: set
    place: tuple
    # Where the file with its holes has been seen: a checkout's label, and a name.
    places: set
    ended_at: float | None = None
    # Its original has stood in a file again, or is in a commit, so it is the person's to lose.
    handed_back: bool = False
    removed: set = field(init=False)

    def __post_init__(self):
        self.removed = pieces(self.original) - pieces(self.text)

    @property
    def has_id(self):
        return self.id in self.text


def pieces(*texts):
    return set(PIECE.findall("\n".join(texts)))


class Promises:
    def __init__(self, day, seen, only=None):
        self.day, self.seen, self.only = day, seen, only
        self.cuts, self.told, self.is_broken = {}, {}, False
        self.written, self.given_to_git = set(), set()

    def hold(self, promise, kept, about):
        if not kept and self.only in (None, promise):
            self.is_broken = True
            raise AssertionError(f"{promise}: {about}")

    def snapshots(self, *places):
        """The texts in each folder of a snapshot or a rescue, by the folder's path."""
        top = (self.day.sandbox.claude_dir / place for place in places)
        return {
            folder: {f.name: f.read_text() for f in folder.glob("[!.]*") if f.suffix != ".json"}
            for place in top
            for folder in place.glob("*")
        }

    def holes_of(self, *places):
        """The cuts that have a snapshot there, by the number in their hints."""
        ids = {
            folder.name[-8:]
            for place in places
            for folder in (self.day.sandbox.claude_dir / place).glob("*")
        }
        return {hole: cut for hole, cut in self.cuts.items() if cut.id in ids}

    def note_cut(self, hole, place, client):
        """Learn of an exercise from its folder, since a cut that was killed prints nothing."""
        for folder, texts in self.snapshots(OPEN).items():
            if f"hole {hole} first" in texts["cut"]:
                facts = (folder.name, texts["original"], texts["cut"], client, self.day.now)
                self.cuts[hole] = Cut(*facts, set(self.given_to_git), place, {place})

    def note_edit(self, text):
        for hole, cut in self.cuts.items():
            is_its_file = "LEARNER_HOLE" in text and _function(text) == _function(cut.text)
            if is_its_file or hole in HOLE.findall(text):
                cut.active_at = self.day.now

    def note_places(self):
        for place, text in self.day.sources().items():
            for hole in self.cuts.keys() & HOLE.findall(text):
                self.cuts[hole].places.add(place)

    @contextmanager
    def watching(self, *, asked=None, cutting=None, purging=False):
        """Around all that Learner does. `asked` is the cut that the person restores or ends."""
        self.note_places()
        before, was_open = self.day.sources(), self.holes_of(OPEN)
        held = self.snapshots(OPEN, FINISHED, RESCUED)
        yield
        after, now_held = self.day.sources(), self.snapshots(OPEN, FINISHED, RESCUED)
        changed = {p for p in before.keys() | after.keys() if before.get(p) != after.get(p)}
        for place in changed - {cutting}:
            self._may_write(place, before, after.get(place, ""), asked)
        saved = {text for texts in now_held.values() for text in texts.values()}
        # An exercise's own text, with no attempt in it, is the one version that a purge may drop.
        untouched = {cut.text for cut in self.cuts.values() if purging}
        replaced = {before[place] for place in changed & before.keys()}
        self.hold("saved", replaced <= saved | untouched, "a replaced file was not saved")
        self._lost_nothing(before, after, held, saved, purging)
        still_open = self.holes_of(OPEN)
        for hole, cut in self.cuts.items():
            restored = any(cut.removed <= pieces(after.get(p, "")) for p in changed - {cutting})
            if hole in was_open and hole not in still_open:
                cut.ended_at = self.day.now
                if not (restored or purging or cut in (asked or ())):
                    self.seen["closed unasked"] += 1
                    self._may_close(hole, cut, before)
            if hole not in still_open and (restored or hole in was_open):
                whole = set(cut.original.splitlines())
                texts = (*before.values(), *after.values())
                cut.handed_back |= any(whole <= set(text.splitlines()) for text in texts)

    def _may_write(self, place, before, text, asked):
        """Only a file with holes, or the one that a restore's holes were in, and only its code."""
        was = before.get(place, "")
        holes = set(HOLE.findall(was))
        allowed = [
            cut
            for hole, cut in self.cuts.items()
            if hole in holes
            or ("LEARNER_HOLE" in was and _function(was) == _function(cut.text))
            or (cut in (asked or ()) and place in cut.places)
        ]
        self.hold("written", allowed, f"{place} was never cut, and was written")
        added = pieces(text) - pieces(was)
        self.hold(
            "written",
            added <= pieces(*(cut.original for cut in allowed)),
            f"{place} was given another file's code",
        )

    def _may_close(self, hole, cut, sources):
        self.hold("closed", not self._is_set_aside(hole), f"{cut.id} has holes in git, and closed")
        holders = [place for place, text in sources.items() if hole in HOLE.findall(text)]
        here = [place for place in holders if place[0] == cut.place[0] == self.day.label]
        self.hold("closed", not (here and cut.has_id), f"{cut.id} has holes in {here}, and closed")
        texts = [sources[place] for place in cut.places if place in sources]
        answered = [t for t in texts if t not in cut.earlier or cut.removed <= pieces(t)]
        self.hold("closed", answered, f"{cut.id} closed on a version that git had before the cut")

    def _lost_nothing(self, before, after, held, saved, purging):
        """Only the attempts of an exercise that ended go: after 30 days, or by a purge."""
        ended = {cut.id: cut.ended_at for cut in self.cuts.values() if cut.ended_at}
        precious = [
            text
            for folder, texts in held.items()
            if folder.parent.name != "finished"
            or not (purging or self.day.now - ended.get(folder.name[-8:], 0) > KEPT_SECONDS)
            for text in texts.values()
        ]
        gone = pieces(*before.values(), *precious) - pieces(*after.values(), *saved)
        if gone := gone & self.written:
            gone -= pieces(self._git("log", "-p", "-m", "--all", "--reflog"))
        self.hold("lost", not gone, gone)

    def every_original_is_recoverable(self):
        """From Learner, until it has been handed back and its holes are nowhere."""
        held = self.snapshots(OPEN, FINISHED, RESCUED).values()
        saved = {text for texts in held for text in texts.values()}
        for hole, cut in list(self.cuts.items()):
            if cut.original in saved:
                continue
            about = f"the original of {cut.id} has gone"
            self.hold("recoverable", cut.handed_back or self._is_committed(cut.original), about)
            # Another checkout is looked at only when someone works in it.
            texts = [text for p, text in self.day.sources().items() if p[0] == cut.place[0]]
            has_holes = hole in HOLE.findall("".join(texts)) or self._is_set_aside(hole)
            self.hold("recoverable", not (has_holes and cut.has_id), f"{about}, but not its holes")
            self.seen["snapshots dropped"] += 1
            del self.cuts[hole]

    def was_told(self, session, reasons):
        """By the time that a Stop is released, the session has heard of each abandoned hole."""
        label, sources = self.day.label, self.day.sources()
        here = {name: text for (tree, name), text in sources.items() if tree == label}
        blocks = " ".join(re.findall("holes are still open in (.*)", reasons))
        named = {name for name in re.findall(r"[\w./]+\.py", blocks) if os.sep not in name}
        self.hold("told", all("LEARNER" in here[name] for name in named), "a whole file was named")
        holes = {(name, hole) for name, text in here.items() for hole in HOLE.findall(text)}
        known = self.holes_of(OPEN, FINISHED)
        heard = set()
        for name, hole in holes:
            cut = known.get(hole)
            # Of an exercise, a session has heard only when it was given the restore command.
            if name in named and not (cut and cut.has_id and f"restore {cut.id}" not in reasons):
                heard.add(hole)
            if cut and name in named:
                self.hold("told", "no snapshot" not in reasons, f"{cut.id} has a snapshot")
        everywhere = set(HOLE.findall("".join(sources.values())))
        told = self.told[session] = (self.told.get(session, set()) & everywhere) | heard
        untold = [pair for pair in holes if pair[1] not in told and self._is_abandoned(*pair)]
        self.hold("told", not untold, f"{session} was not told of {untold}")

    def _is_abandoned(self, name, hole):
        """Its own exercise excuses a hole while that is live. Nothing else but a commit does."""
        cut, text = self.cuts.get(hole), (self.day.repo / name).read_text()
        if hole in self.holes_of(OPEN):
            owner_is_gone = cut.client and cut.client not in self.day.clients.values()
            if not owner_is_gone and self.day.now - cut.active_at < LIVE_SECONDS:
                return False
            if cut.has_id or text == cut.text:
                return True
        if hole in self.holes_of(FINISHED) and cut.has_id and name == cut.place[1]:
            return True
        marked_in_head = HOLE.search(self.day.repo.git("show", f"HEAD:{name}", check=False))
        blob = self.day.repo.git("hash-object", name).strip()
        return not marked_in_head and blob not in self.day.repo.git("ls-tree", "HEAD")

    def _is_set_aside(self, hole):
        """Whether a stash, or a branch that is not merged, has holes that its checkout has not."""
        cut = self.cuts[hole]
        tree = self.day.trees.get(cut.place[0], self.day.repo)
        if not cut.has_id and len(cut.places) > 1:
            return False
        branches = tree.git("branch", "--no-merged", "HEAD", "--format=%(objectname)").split()
        stashes = [row.split() for row in tree.git("stash", "list", "--format=%H %P").splitlines()]
        commits = [*branches, *(commit for row in stashes for commit in (row[0], *row[2:]))]
        search = ("grep", "-l", f"LEARNER-TODO: hole {hole}")
        if not commits or tree.git(*search, "HEAD", check=False):
            return False
        found = tree.git(*search, *commits, check=False).split()
        return any(cut.has_id or row.endswith(f":{cut.place[1]}") for row in found)

    def _is_committed(self, text):
        copy = self.day.sandbox.base / "original"
        copy.write_text(text)
        blob = self._git("hash-object", copy).strip()
        return blob in self._git("rev-list", "--objects", "--branches")

    def _git(self, *arguments):
        return self.day.trees["main"].git(*arguments)


def _function(text):
    """The name that tells a file, and its copies, from every other."""
    return re.findall(r"def (\w+)", text)[:1]
