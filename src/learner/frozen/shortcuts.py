"""Faster ways into orjson, pygit2, uuid and the grammars, for the frozen executable alone.

Importing any of them the ordinary way costs several times a whole hook, nearly all of it in
modules that Learner never uses. The shortcuts here lean on private details of Python 3.11 and of
the versions in requirements/runtime.txt, so an install from the wheel takes the ordinary way.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

    import pygit2

_FROZEN: bool = getattr(sys, "frozen", False)
_BINDINGS = "pygit2._pygit2"
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


def preload_orjson() -> None:
    """Make `import orjson` free. It then serialises plain data only."""
    if not _FROZEN or "orjson" in sys.modules:
        return
    # orjson looks these up once, as it loads, to recognise their instances later.
    with _StandIns(
        datetime=__import__("_datetime"),
        uuid=_Namespace(NAMESPACE_DNS=_Unused()),
        dataclasses=_Namespace(_FIELD=_Unused()),
        enum=_Namespace(EnumMeta=_Unused),
        json=_Namespace(JSONDecodeError=_JSONDecodeError),
    ):
        sys.modules["orjson"] = _load_extension("orjson.orjson")


def preload_uuid() -> None:
    """click imports it, and it would import all of `platform` to learn the system's name."""
    if _FROZEN:
        import os

        with _StandIns(platform=_Namespace(system=lambda: os.uname().sysname)):
            __import__("uuid")


def run_without_resources(import_grammar: Callable[[], None]) -> None:
    """A grammar's package imports importlib.resources, for queries that Learner never reads."""
    with _StandIns(**{"importlib.resources": _Namespace(files=None)}):
        import_grammar()


def open_repository(git_dir_or_root: str) -> pygit2.Repository:
    """Open a repository, or raise `libgit2_error()`.

    When frozen this is pygit2's C class without the Python one on top. It has `status`, `odb`,
    `git_object_lookup_prefix`, `revparse_single`, `lookup_reference`, `head` and `path_is_ignored`,
    but not `index`, `config`, `references`, `get` or `[]`. Flags come back as plain integers.
    """
    if not _FROZEN:
        import pygit2

        return pygit2.Repository(git_dir_or_root)
    bindings = _bindings()
    repository: pygit2.Repository = bindings.Repository(
        bindings.init_file_backend(git_dir_or_root, 0)
    )
    return repository


def libgit2_error() -> type[Exception]:
    """Return `pygit2.GitError`."""
    if not _FROZEN:
        import pygit2

        return pygit2.GitError
    error: type[Exception] = _bindings().GitError
    return error


def run_without_certificates(import_pygit2: Callable[[], None]) -> None:
    """Run pygit2's own import, which refuses a machine with no CA files.

    Learner never lets libgit2 near a network, so any folder will do as its store of certificates.
    """
    nowhere = _Namespace(cafile=None, capath=_bindings().__file__.rpartition("/")[0])
    ssl = _Namespace(DefaultVerifyPaths=_Unused, get_default_verify_paths=lambda: nowhere)
    with _StandIns(ssl=ssl):
        import_pygit2()


def _bindings() -> Any:
    if _BINDINGS in sys.modules:
        return sys.modules[_BINDINGS]
    import os

    # libgit2 would parse every certificate that these name, for longer than a Stop takes.
    hidden = [name for name in _CERTIFICATE_VARIABLES if name in os.environ]
    for name in hidden:
        os.unsetenv(name)
    try:
        bindings = _load_extension(_BINDINGS)
    finally:
        for name in hidden:
            os.putenv(name, os.environ[name])
    # A later `import pygit2` reuses this module, and caches the real enums over these.
    sys.modules[_BINDINGS] = bindings
    enums = _EveryEnumIsInt()
    with _StandIns(**{"pygit2": _Namespace(enums=enums), "pygit2.enums": enums}):
        bindings._cache_enums()
    return bindings


def _load_extension(name: str) -> ModuleType:
    """Load a package's native module without running the package."""
    import _imp
    from _frozen_importlib import ModuleSpec

    from learner.frozen.cache import unpack_group

    package, _, leaf = name.partition(".")
    path = f"{unpack_group(package)}/{package}/{leaf}{_imp.extension_suffixes()[0]}"
    module = _imp.create_dynamic(ModuleSpec(name, None, origin=path))
    _imp.exec_dynamic(module)
    module.__file__ = path
    return module


_Namespace: Any = type(sys.implementation)


class _Unused:
    __slots__ = ()


class _EveryEnumIsInt:
    __slots__ = ()

    def __getattr__(self, name: str) -> type[int]:
        if name.startswith("_"):
            raise AttributeError(name)
        return int


class _JSONDecodeError(ValueError):
    """What orjson derives its error from, with the fields of `json.JSONDecodeError`."""

    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno = doc.count("\n", 0, pos) + 1
        self.colno = pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")


class _StandIns:
    """Answers for modules inside a `with` block, whether or not the real ones are loaded."""

    __slots__ = ("_real", "_stand_ins")

    def __init__(self, **stand_ins: Any) -> None:
        self._stand_ins = stand_ins
        self._real = {name: sys.modules[name] for name in stand_ins if name in sys.modules}

    def __enter__(self) -> None:
        sys.modules.update(self._stand_ins)

    def __exit__(self, *exception: object) -> None:
        for name in self._stand_ins:
            del sys.modules[name]
        sys.modules.update(self._real)
