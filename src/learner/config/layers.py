"""The settings in force: defaults, then the global file, then the project's."""

from __future__ import annotations

import os

from learner import caller, files, paths, textfile
from learner.config.keys import KEYS, RETIRED, STYLES
from learner.errors import LearnerError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from learner.git.repository import Repository

FILE_LIMIT = files.MEGABYTE
_MOST_SUSPECTS = 100
_BY_LOWER_CASE = {name.lower(): name for name in KEYS}


class Config:
    """Validated settings. Each attribute has the name that the key has in the file."""

    level: str | None
    enabled: bool
    questionStyles: str | list[str]
    synthesisFrequency: str
    blanksPerExercise: int
    questionGapMinutes: int
    dailyQuestions: int
    unattended: bool
    thinkFirst: bool
    untrackGlobs: list[str]
    disabledPaths: list[str]
    agentSalvo: bool
    agentSalvoQuestions: int
    agentSalvoFill: bool
    coach: bool
    coachPollSeconds: int
    coachQuietPolls: int
    coachMinLines: int
    coachCooldownMinutes: int
    coachMaxWaitMinutes: int
    coachIdleMinutes: int
    pilotEnabled: bool
    pilotCadenceDays: int
    pilotJudgeIntervalHours: int
    pilotNudge: bool

    def __init__(self) -> None:
        vars(self).update({name: key.default for name, key in KEYS.items()})
        self.sources: dict[str, str] = {}
        self.problems: list[str] = []
        self.retired: list[str] = []
        # The file of each key that is no setting. A later version may know it.
        self.unknown: dict[str, str] = {}
        # A file that cannot be read may have said "off", so automatic features then keep quiet.
        self.unreadable = False
        # The repository that this was loaded for lies under `disabledPaths`.
        self.disabled = False

    @property
    def active(self) -> bool:
        """Whether automatic questions, the salvo and the coach may speak."""
        return self.enabled and self.level is not None and not (self.disabled or self.unreadable)

    @property
    def styles(self) -> list[str]:
        return self.questionStyles if isinstance(self.questionStyles, list) else list(STYLES)


def load(repository: Repository | None) -> Config:
    """Never raises: whatever is wrong with a file is listed in `problems`."""
    config = Config()
    _apply(config, paths.global_config(), project=False)
    if repository:
        for folder in project_folders(repository):
            _apply(config, paths.project_config(folder), project=True)
        config.disabled = any(
            is_disabled(config.disabledPaths, root)
            for root in {repository.root, repository.main_root}
        )
    return config


def load_enabled(repository: Repository) -> Config:
    """For a command that works on a repository: refuses one under `disabledPaths`."""
    config = load(repository)
    if config.disabled:
        raise LearnerError(
            f"{repository.root} is under disabledPaths, so Learner leaves it alone.\n"
            f"To use Learner here, take it out of {config.sources['disabledPaths']}."
        )
    return config


def project_folders(repository: Repository) -> list[str]:
    """The folders whose project file counts, weakest first."""
    # A worktree has no copy of its checkout's ignored file, and the shell edition kept the file
    # in the folder where Claude Code was started.
    folders = [repository.main_root]
    if paths.is_within(caller.started_in, repository.root):
        folders.append(caller.started_in)
    return [*dict.fromkeys(f for f in folders if f != repository.root), repository.root]


def canonical_name(name: str) -> str | None:
    return _BY_LOWER_CASE.get(name.strip().lower())


def likely_name(written: str, likeness: float) -> str | None:
    import difflib

    near = difflib.get_close_matches(written[:100].lower(), _BY_LOWER_CASE, 1, likeness)
    return _BY_LOWER_CASE[near[0]] if near else None


def all_problems(config: Config) -> list[str]:
    """With the keys that look misspelt, which takes too long for every hook."""
    return config.problems + [
        f"{path}: {written!r} is no setting, so it does nothing. Did you mean {name}?"
        for written, path in list(config.unknown.items())[:_MOST_SUSPECTS]
        if (name := likely_name(written, 0.75))
    ]


def note_coach_in_use() -> None:
    """Until this has run, hooks.json lets the shell alone answer most edits, in every session."""
    path = f"{paths.sessions_dir()}/.coach-in-use"
    if not os.path.exists(path):
        files.write(path, b"", private=True)


def not_yet_reported(retired: list[str]) -> list[str]:
    """Settings that no longer do anything are left in place, and named once."""
    path = paths.data_file("retired-keys")
    reported = (textfile.read_text(path) or "").split()
    fresh = [name for name in dict.fromkeys(retired) if name not in reported]
    for name in fresh:
        files.append_line(path, name.encode(), durable=False)
    return fresh


def _apply(config: Config, path: str, *, project: bool) -> None:
    try:
        stored = textfile.read_object(path, limit=FILE_LIMIT) or {}
    except LearnerError as error:
        config.problems.append(" ".join(str(error).split("\n")))
        config.unreadable = True
        config.pilotEnabled = False
        return
    for written, raw in stored.items():
        name = canonical_name(written)
        if name is None:
            if written in RETIRED:
                config.retired.append(written)
            else:
                config.unknown[written] = path
            continue
        if raw is None:
            continue
        try:
            value = KEYS[name].read(raw)
        except ValueError as expected:
            config.problems.append(f"{path}: {name} must be {expected}. It was ignored.")
            config.unreadable |= name in ("enabled", "disabledPaths")
            if name == "blanksPerExercise" and raw == 0:
                config.blanksPerExercise = 1
            continue
        _set(config, name, value, path, project=project)
    config.pilotEnabled &= not config.unreadable


def _set(config: Config, name: str, value: object, path: str, *, project: bool) -> None:
    # A project's file may have come with a clone, so it can only tighten privacy.
    if project and name == "pilotEnabled" and value:
        return
    if project and name == "disabledPaths" and isinstance(value, list):
        if not value:
            return
        value = [*config.disabledPaths, *value]
    setattr(config, name, value)
    config.sources[name] = path


def is_disabled(disabled_paths: list[str], folder: str) -> bool:
    """Whether a folder, given with its links resolved, is one of the entries or lies below one."""
    return any(_disables(os.path.expanduser(entry), folder) for entry in disabled_paths)


def _disables(entry: str, folder: str) -> bool:
    if not os.path.isabs(entry):
        return False
    if paths.is_within(folder, os.path.realpath(entry)):
        return True
    # Where the file system ignores letter case or Unicode form, one folder has many spellings.
    same_depth = "/".join(folder.split("/")[: os.path.normpath(entry).count("/") + 1])
    try:
        return os.path.samefile(entry, same_depth)
    except OSError:
        return False
