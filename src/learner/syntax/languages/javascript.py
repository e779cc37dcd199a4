from tree_sitter import Node

from learner.syntax.facts import (
    json_in,
    text_in,
)
from learner.syntax.language import Language, Slip, plain_name
from learner.syntax.parsing import field_text, text_of
from learner.syntax.runners import matches
from learner.syntax.runners.javascript import JEST, NODE, VITEST

# Where a JavaScript value gets its name: the parent's type, and the field that holds the name.
_BINDINGS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_BOUND = ("function_expression", "generator_function", "arrow_function", "class", "object")
_ROUTES = ("get", "post", "put", "patch", "delete", "all", "use", "route")
_LISTENS = ("on", "once", "addEventListener", "addListener")
_WRAPPERS = (
    "debounce",
    "throttle",
    "memoize",
    "asyncHandler",
    "memo",
    "forwardRef",
    "useCallback",
    "observer",
)


def _handled(callback: Node, call: Node, source: bytes) -> str:
    """`GET /carts/:id` for a route's last handler, and `on click` for an event's."""
    method = field_text(call, "function", source)[-40:].rpartition(".")[2]
    arguments = (
        callback.parent.named_children if method in _ROUTES + _LISTENS and callback.parent else []
    )
    if not arguments or arguments[0].type not in ("string", "template_string"):
        return ""
    subject = text_of(arguments[0], source)[1:-1]
    if method in _LISTENS:
        return f"on {subject}"
    is_route = subject.startswith(("/", "*")) and callback == arguments[-1]
    return f"{method.upper()} {subject}" if is_route else ""


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    if node.type in _BOUND and parent.type == "arguments":
        call = parent.parent or parent
        if field_text(call, "function", source).rpartition(".")[2] in _WRAPPERS:
            parent = call.parent or parent
        elif node.type != "object" and (handled := _handled(node, call, source)):
            return handled
    if node.type in _BOUND and parent.type in _BINDINGS:
        bound = field_text(parent, _BINDINGS[parent.type], source).strip("'\"")
        for noise in ("module.exports", "exports", "this"):
            bound = "" if bound == noise else bound.removeprefix(f"{noise}.")
        if bound:
            return bound.replace(".prototype", "")
    return plain_name(node, parent, source)


def _test_script(place: str, top: str) -> str | None:
    import shutil

    scripts = json_in(text_in(f"{place}/package.json")).get("scripts")
    script = scripts.get("test") if isinstance(scripts, dict) else None
    if not isinstance(script, str) or "no test specified" in script:
        return None
    for lock_file, manager in (("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")):
        if (matches(place, lock_file) or matches(top, lock_file)) and shutil.which(manager):
            return f"{manager} test"
    return "npm test"


# The calls that mount an application, or make it listen.
APP_STARTS = (
    *(b"createRoot(", b"hydrateRoot(", b"createApp(", b"bootstrapApplication(", b"new Vue("),
    *(b"NestFactory.create(", b"ReactDOM.render(", b"app.listen(", b"server.listen("),
    *(b"Bun.serve(", b"Deno.serve("),
)

LANGUAGE = Language(
    name="javascript",
    title="JavaScript",
    grammar="tree_sitter_javascript.language",
    sample="function f() {}",
    gaps=(
        rb"\bexport\s++(type)\s++\*|\bimport\s++(defer|source)\s++[*\w]",
        rb"""\bfrom\s*+["'][^"'\n]*+["']\s*+((?:with|assert)\s*+\{[^{}]{0,200}+\})""",
    ),
    above_body=rb"(?=[^\r\n]*+(?<=\{))(?>.*?(?:[()]|class |interface ))[^\r\n]*+",
    sought=(b"import", b"require", *APP_STARTS),
    stub='throw new Error("Write this function");',
    nodes={
        "functions": "function_declaration generator_function_declaration method_definition "
        "function_expression generator_function arrow_function",
        "scopes": "class class_declaration abstract_class_declaration internal_module object",
        "opaque": "template_string",
        "loops": "for_in_statement",
        "updates": "augmented_assignment_expression",
        "expression_bodies": "arrow_function",
        "blocks": "statement_block",
        "infix": "augmented_assignment_expression",
    },
    nesting=rb"function|=>|class|(?:[=(,:?\[|&]|return|yield)\s*(?:\{|/[/*])",
    name_of=_name_of,
    catches=lambda node, source: bool(node.child_by_field_name("handler")),
    library=r"""(?:\bfrom|\bimport|\brequire) ?\(?["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]""",
    standard="assert buffer child_process crypto events fs http https net os path process "
    "readline stream url util worker_threads zlib",
    reader="learner.syntax.imports.javascript",
    test_settings=r"package\.json|\.mocharc.*"
    r"|(?:jest|vitest|vite|ava|karma|playwright)\.(?:config|conf|setup|workspace)\..*",
    runners=(_test_script,),
    frameworks=(VITEST, JEST, NODE),
    copy_env=dict.fromkeys(("NX_CACHE_DIRECTORY", "TURBO_CACHE_DIR"), ""),
    outputs=(r"[jt]sconfig.*\.json", r'"(?:outDir|outFile|tsBuildInfoFile)"\s*:\s*"(?=/)'),
    slips=(
        Slip("await", 0.9, "expression_statement return_statement", r"^(return )?await ", r"\1"),
        Slip("swallowed", 0.8, "throw_statement", r"^throw (?:e|err|error);?$", ""),
        Slip("copy", 0.9, "array object", r"^[\[{] ?\.\.\.([\w#.]+) ?[\]}]$", r"\1"),
        Slip("copy", 0.9, "call_expression", r"\.(?:slice|clone)\(\)$", ""),
        Slip("copy", 0.9, "call_expression", r"^structuredClone\(([\w.]+)\)$", r"\1"),
        Slip("falsy", 0.85, "??", r"\?\?", "||"),
        Slip("falsy", 0.85, "binary_expression", r"^([\w#.]+) ===? (?:undefined|null)$", r"!\1"),
        Slip("falsy", 0.85, "binary_expression", r"^([\w#.]+) !==? (?:undefined|null)$", r"\1"),
        Slip("step", 0.8, "call_expression", r"\??\.(?:trim\w*|to(?:Lower|Upper)Case)\(\)$", ""),
        Slip(
            "step",
            0.8,
            "call_expression",
            r"^(?:(?:en|de)codeURI\w*|Math\.abs)\(([\w.]+)\)$",
            r"\1",
        ),
        Slip("argument", 0.8, "regex", r"(/[a-z]*)[gi]([a-z]*)$", r"\1\2"),
        Slip("operator", 0.6, "continue_statement", "continue", "break"),
    ),
    mistaken_for={
        "startsWith": "includes",
        "endsWith": "includes",
        "lastIndexOf": "indexOf",
        "some": "every",
        "every": "some",
        "min": "max",
        "max": "min",
        "ceil": "floor",
        "replaceAll": "replace",
        "encodeURIComponent": "encodeURI",
        "unshift": "push",
    },
    stand_ins={"statement": ("void 0",), "value": ("undefined",)},
)
