"""What part each module plays, as far as its name tells."""

from __future__ import annotations

import re
from enum import IntEnum
from os.path import basename

from learner.project.import_graph import SourceFile
from learner.project.testfiles import is_aside


class Role(IntEnum):
    """Support is types, errors and the like. A helper is generic, or adapts to a platform."""

    PRODUCT = 0
    SUPPORT = 1
    HELPER = 2
    ASIDE = 3


_NOT_SHIPPED = re.compile(
    r"(?:^|/)(?:_++(?:example|sample|demo|doc|script)s?|_*+(?:mock|fake|stub|fixture)s?_*+"
    r"|perf(?:-\w+)?|(?:\w+-)?playgrounds?|website|alembic|fuzz|xtask"
    r"|[\w-]+[-_]tests?|test(?:ing|[-_]?(?:utils?|helpers?)|-\w+))/"
    r"|^(?:tools|hack|build|ci)/|(?:^|/)gulpfile\.\w+$|\.stories\.\w+$|(?:^|/)\.[^/]*$"
    r"|(?:^|[/_.-])(?:mocks?|fakes?|bench|benchmarks?)(?:[_.-][^/]*)?$|/(?:Mock|Fake)[A-Z][^/]*$"
)
_MAY_BE_PRODUCT = re.compile(r"/(?:bench\w*|scripts?|docs?|samples?|migrations|fixtures?)[/.]")
_HELPER = re.compile(r"(?:^|[/_.-])(?:util|utilitie|helper)s?[/_.-]|(?:Util|Helper)s?\.")
_ADAPTER = re.compile(r"(?:^|/)adapters?/")
_SUPPORT = re.compile(
    r"(?:^|/)_*+(?:compat|(?:\w+-)?(?:polyfill|shim)s?|platform|common|contrib|extras|devtools"
    r"|types|typings?|constants?|consts|errors?|exceptions?|version|log|logging|logger|debug\w*"
    r"|testing|deprecated|legacy|experimental|i18n|locales?|components/ui)_*+[/.]"
    r"|\.d\.[cm]?ts$|[a-z](?:Exception|Error|Constants)\.\w+$|-info\.java$"
)
_MANY_HELPERS = 20


def roles_of(files: list[SourceFile]) -> list[Role]:
    roles = [_role(file) for file in files]
    shipped = (i for i, role in enumerate(roles) if role <= Role.SUPPORT)
    largest = max(shipped, key=lambda i: files[i].lines, default=None)
    # In a library for logging, `logger` is no side matter.
    if largest is not None and "log" in basename(files[largest].path):
        roles[largest] = Role.PRODUCT
    product = [i for i, role in enumerate(roles) if role == Role.PRODUCT]
    # What the product itself imports is part of it, as a benchmarking tool's `benchmark/` is,
    # or the adapter through which a client sends its requests.
    for user in product:
        for used in () if files[user].is_barrel else files[user].imports:
            path = files[used].path
            is_misjudged = roles[used] == Role.ASIDE and _MAY_BE_PRODUCT.search(path)
            if (is_misjudged and not files[used].is_test) or roles[used] == Role.HELPER:
                roles[used] = Role.PRODUCT
                product.append(used)
    helpers = {i for i in product if _HELPER.search(files[i].path)}
    busiest = max(product, key=lambda i: (files[i].commits, files[i].lines), default=None)
    # In a library of utilities, they are the product.
    if busiest in helpers and len(helpers) >= _MANY_HELPERS:
        return roles
    return [Role.HELPER if i in helpers else role for i, role in enumerate(roles)]


def _role(file: SourceFile) -> Role:
    # Java's folders are package names, and `com/example/` is the commonest of them.
    module, _, inside = file.path.partition("src/main/")
    name = inside.rpartition("/")[2]
    is_example = inside.endswith(f"/examples/{name}")
    if file.is_test or is_example or is_aside(file.path) or _NOT_SHIPPED.search(module + name):
        return Role.ASIDE
    if _ADAPTER.search(module + name):
        return Role.HELPER
    return Role.SUPPORT if _SUPPORT.search(module + name) else Role.PRODUCT
