"""What installing into an agent comes to when it has a folder of its own with `skills/` in it."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from learner import files, hosts, paths
from learner.errors import LearnerError
from learner.git.repository import Repository
from learner.hosts.wiring import executable as executables
from learner.hosts.wiring import folders, skills
from learner.hosts.wiring import receipt as receipts
from learner.hosts.wiring.plan import Finding, Plan, remove_drafts
from learner.hosts.wiring.receipt import Receipt
from learner.paths import shown


class Agent(NamedTuple):
    """Its methods are those of `hosts.Setup`.

    `wire` plans the hooks in a folder for the executable in that folder's part of the receipt, or
    their removal when that is empty. `approvals` says what the person has yet to approve.
    """

    name: str
    variable: str
    usual_folder: str
    subfolders: tuple[str, ...]
    wire: Callable[[Plan, str, Receipt], None]
    skills: Callable[[str], dict[str, folders.Contents]]
    approvals: Callable[[str, Repository | None], Iterator[Finding]]
    next_step: str

    def folder(self) -> str:
        chosen = os.environ.get(self.variable) or self.usual_folder
        return os.path.abspath(os.path.expanduser(chosen))

    def homes(self) -> list[str]:
        return [self.folder(), *(f"{self.folder()}/{sub}" for sub in ("skills", *self.subfolders))]

    def install(self, plan: Plan, receipt: Receipt, executable: str) -> str:
        part = receipt.agents.setdefault(self.folder(), Receipt())
        part.host, part.executable = self.name, executable
        self.wire(plan, self.folder(), part)
        self.place_skills(plan, self.folder(), receipt)
        if problem := executables.path_problem(executable):
            plan.notes.append(problem)
        return self.next_step

    def refresh(self, plan: Plan, receipt: Receipt) -> bool:
        wiring = Plan()
        for folder, part in self._parts(receipt).items():
            if os.path.isdir(folder):
                self.place_skills(plan, folder, receipt)
                self.wire(wiring, folder, part.copy())
        return bool(wiring.summaries)

    def uninstall(self, plan: Plan, receipt: Receipt) -> None:
        parts, others = self._parts(receipt), Plan()
        # Someone with two of Claude Code's folders has two installs. A lost receipt tells nothing.
        is_lost = not (receipt.executable or receipt.agents)
        for folder, part in ({self.folder(): Receipt()} | parts).items():
            removal = plan if folder in parts or is_lost else others
            (over := part.copy()).executable = ""
            self.wire(removal, folder, over)
            if not self._shares_skills(folder, receipt):
                skills.place(removal, f"{folder}/skills", {})
        if others.summaries:
            plan.notes.append(
                f"Another install wired {hosts.REGISTRY[self.name]}, in {shown(self.folder())}, "
                "so that stays. To remove it too, run `learner uninstall` once more."
            )

    def is_wired(self, repository: Repository | None) -> bool:
        return bool(self._parts(receipts.load() or Receipt()))

    def check(self, receipt: Receipt, repository: Repository | None) -> Iterator[Finding]:
        title, remedy = hosts.REGISTRY[self.name], f"Run `learner install --agent {self.name}`."
        for folder, part in self._parts(receipt).items():
            self.wire(plan := Plan(), folder, part)
            self.place_skills(plan, folder, receipt)
            if not os.access(part.executable, os.X_OK):
                fault = f"{title}'s hooks run {part.executable}, which is gone."
                yield Finding(self.name, "problem", f"{fault}\n{remedy}")
            elif plan.summaries:
                fault = f"{title}'s hooks or skills in {shown(folder)} are missing, edited or old."
                yield Finding(self.name, "problem", f"{fault}\n{remedy}")
            else:
                yield Finding(
                    self.name,
                    "ok",
                    f"{title} has the skills and the hooks, in {shown(folder)}. Pilot, the salvo "
                    "and the coach's watcher work only in Claude Code.",
                )
                yield from self.approvals(folder, repository)

    def _parts(self, receipt: Receipt) -> dict[str, Receipt]:
        return {folder: part for folder, part in receipt.agents.items() if part.host == self.name}

    def place_skills(self, plan: Plan, folder: str, receipt: Receipt, without: str = "") -> None:
        if not self._shares_skills(folder, receipt):
            wanted = {name: each for name, each in self.skills(folder).items() if name != without}
            skills.place(plan, f"{folder}/skills", wanted)

    def _shares_skills(self, folder: str, receipt: Receipt) -> bool:
        """Whether a link gives it the very skills of an agent that was wired before it."""
        wired = [paths.claude_dir()] * folders.is_ours(f"{paths.claude_dir()}/skills/learner")
        wired = [*wired, *receipt.agents, folder]
        earlier = [os.path.realpath(f"{other}/skills") for other in wired[: wired.index(folder)]]
        return os.path.realpath(f"{folder}/skills") in earlier


def phrased_skills(name: str) -> dict[str, folders.Contents]:
    """The shipped skills, in the words of a host."""
    phrase = hosts.hooks(name).phrase
    return {
        skill: {
            file: phrase(content.decode()).encode() if file.endswith(".md") else content
            for file, content in contents.items()
        }
        for skill, contents in skills.shipped().items()
    }


def own_file(plan: Plan, part: Receipt, path: str, content: bytes | None, mark: bytes) -> None:
    """Plan a file that is wholly Learner's, or its removal. Every version of it holds `mark`."""
    present = files.read(path, limit=files.MEGABYTE)
    if present is not None and mark not in present:
        if content is None:
            return
        raise LearnerError(
            f"{path} is not Learner's.\nNothing was changed. Rename it, then try again."
        )
    if present is not None and present != content and folders.digest(present) != part.file_digest:
        plan.add(partial(folders.set_aside, path))
        plan.notes.append(
            f"You edited {shown(path)}. Your copy goes to {shown(folders.set_aside_dir())}."
        )
    if content is None:
        plan.remove(path, f"Remove {shown(path)}")
        plan.add(partial(remove_drafts, os.path.dirname(path)))
        return
    part.file_digest = folders.digest(content)
    if present != content:
        plan.add(partial(files.write, path, content), f"Write {shown(path)}")
