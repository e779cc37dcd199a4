"""What every source of a scan shares: which files count, the ledger, and the tallies."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from learner import files, paths
from learner.authorship import material
from learner.authorship.ledger import Evidence
from learner.authorship.ledger_index import Batch
from learner.config import layers
from learner.config.layers import Config
from learner.git import identity
from learner.git.repository import Repository

TRANSCRIPT, NOTE, TRAILER, SINCE = SOURCES = ("transcript", "git-ai", "trailer", "since")

Tell = Callable[[int, int], None]


class Credits:
    """By source: the transcripts or commits `read`, the damage `skipped`, and the lines `added`."""

    def __init__(self, repository: Repository, config: Config, batch: Batch) -> None:
        self.repository, self._config, self._batch = repository, config, batch
        self.read: Counter[str] = Counter()
        self.skipped: Counter[str] = Counter()
        self.added: Counter[str] = Counter()
        self.is_wanted = lru_cache(maxsize=20_000)(self._is_wanted)

    def add(
        self,
        file: str,
        before: str,
        after: str,
        evidence: Evidence,
        only: Collection[int] | None = None,
        *,
        whole: bool,
    ) -> None:
        self.added[evidence.source] += self._batch.add(
            file, before, after, evidence, only, whole=whole
        )

    def is_private(self, path: str) -> bool:
        return layers.is_disabled(self._config.disabledPaths, path)

    def _is_wanted(self, file: str) -> bool:
        is_material = material.is_material(self.repository, file, self._config)
        return is_material and not self.is_private(self.repository.absolute(file))


@contextlib.contextmanager
def rehearsal() -> Iterator[None]:
    """Meanwhile the ledgers are copies, so a dry run gets the figures of a real one."""
    real, variables = paths.data_dir(), dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="learner-scan-") as folder:
        os.environ.update(CLAUDE_CONFIG_DIR=folder, XDG_CACHE_HOME=f"{folder}/cache")
        try:
            os.makedirs(paths.data_file("ledger"))
            ledgers = (f"ledger/{name}" for name in files.names_in(f"{real}/ledger"))
            for name in (identity.NAME, *ledgers):
                if os.path.isfile(f"{real}/{name}"):
                    shutil.copyfile(f"{real}/{name}", paths.data_file(name))
            yield
        finally:
            os.environ.clear()
            os.environ.update(variables)
