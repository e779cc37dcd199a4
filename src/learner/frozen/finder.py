"""Finds the modules that the executable does not index as it starts."""

from __future__ import annotations

import sys
from _frozen_importlib_external import PathFinder

from learner.frozen import payload
from learner.frozen.shortcuts import run_without_certificates, run_without_resources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class OnDemandFinder:
    """Stands behind PyOxidizer's finder, which at first knows only the hooks' modules."""

    def __init__(self, in_memory: Any, unindexed: tuple[memoryview, ...]) -> None:
        self._in_memory = in_memory
        self._unindexed = unindexed

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in payload.providers:
            return _unpacked_spec(name)
        # Python holds its import lock around this method, so threads take turns.
        if not self._unindexed:
            return None
        for resources in self._unindexed:
            self._in_memory.index_bytes(resources)
        self._unindexed = ()
        spec: ModuleSpec | None = self._in_memory.find_spec(name, path, target)
        return spec


def _unpacked_spec(name: str) -> ModuleSpec | None:
    from learner.frozen.cache import unpack_group

    folder = unpack_group(payload.providers[name])
    # importlib.metadata looks along sys.path for versions and entry points.
    if folder not in sys.path:
        sys.path.append(folder)
    spec = PathFinder.find_spec(name, [folder])
    if name == "pygit2":
        _import_through(run_without_certificates, spec)
    elif name.startswith("tree_sitter_"):
        _import_through(run_without_resources, spec)
    return spec


def _import_through(run: Any, spec: Any) -> None:
    execute = spec.loader.exec_module
    spec.loader.exec_module = lambda module: run(lambda: execute(module))
