"""Why nothing is being asked: about one file, or at all."""

import os

from learner import paths
from learner.authorship import material
from learner.config import layers
from learner.config.layers import Config
from learner.git import repository as repositories
from learner.paths import shown


def about_file(path: str) -> str | None:
    """Why a file is not material, to follow "it is"; None when it is."""
    repository = repositories.find(path)
    if repository is None:
        linked = repositories.find(os.path.dirname(os.path.abspath(path)))
        return "a link that leads out of the repository" if linked else "not in a git repository"
    relative = repository.relative(path)
    if relative is None or os.path.isdir(path):
        return "a folder, and only files are asked about"
    config = layers.load(repository)
    if config.disabled:
        return f"in a repository under disabledPaths, in {shown(config.sources['disabledPaths'])}"
    if material.is_course_file(repository, relative):
        return "part of a course that /learn wrote"
    return material.exclusion(repository, relative, config)


def in_general(config: Config, *, wired: bool = True) -> str | None:
    """What stops automatic questions and the coach, with the remedy; None if nothing does."""
    if config.disabled:
        source = shown(config.sources["disabledPaths"])
        return f"this repository is under disabledPaths.\nTake it out of {source}."
    if config.unreadable:
        return f"the settings cannot be read.\n{config.problems[0]}"
    if not config.enabled:
        source = config.sources["enabled"]
        everywhere = ", or `learner config enabled=true`" * (source == paths.global_config())
        return f"questions are turned off in {shown(source)}.\nRun `learner on`{everywhere}."
    if not wired:
        return "Learner is not wired into any agent.\nRun `learner install`."
    if config.level is None:
        return "no level is set.\nRun `learner config level=C`, or D, J, S or E."
    return None
