"""The first Python that the executable runs. packaging/launcher calls `run`."""

import gc
import sys

from learner.frozen import payload
from learner.frozen.finder import OnDemandFinder

# Collecting finds next to nothing while modules load, and a hook is over before it matters.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def run(executable: str, unindexed: tuple[memoryview, ...], groups: memoryview) -> None:
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    if sys.argv[1:2] != ["hook"]:
        # Loading it makes Ctrl-C a KeyboardInterrupt, after a look at all 64 signals.
        __import__("_signal")
    payload.attach(groups)
    sys.meta_path.insert(1, OnDemandFinder(sys.meta_path[0], unindexed))
    # Python lets PYTHONEXECUTABLE replace this, even when isolated.
    sys.executable = executable

    from learner.__main__ import main
    from learner.errors import LearnerError

    try:
        main()
    except LearnerError as error:
        # With nowhere to unpack, a command fails before its own handling of errors is loaded.
        sys.exit(f"error: {error}")
    finally:
        _spare_the_shutdown()


def _spare_the_shutdown() -> None:
    """It would walk over every object, and free our caches, such as a syntax tree, bit by bit."""
    ours = (module for name, module in sys.modules.copy().items() if name.startswith("learner."))
    kept: list[object] = [vars(module).copy() for module in ours]
    # A frozen cycle is never freed.
    kept.append(kept)
    gc.freeze()
