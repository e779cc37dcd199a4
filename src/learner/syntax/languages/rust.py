import os
import shlex
import shutil

from tree_sitter import Node

from learner.syntax.facts import below, upwards
from learner.syntax.language import Language, bare_type, matches, when
from learner.syntax.parsing import field_text


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    return bare_type(field_text(node, "type" if node.type == "impl_item" else "name", source))


def _seed(root: str, command: str, build: str) -> None:
    """Cargo accepts a copy of the compiled dependencies, as long as their times are kept."""
    if "cargo test" not in command or os.path.exists(f"{build}/cargo"):
        return
    start = shlex.split(command.partition("&&")[0])[1] if command.startswith("cd ") else ""
    targets = [f"{root}/{folder}/target" for folder in upwards(below("", start or "."))]
    targets.insert(0, os.path.join(root, os.environ.get("CARGO_TARGET_DIR") or targets[0]))

    def not_dependencies(folder: str, names: list[str]) -> list[str]:
        libraries = (".rlib", ".rmeta", ".so", ".dylib", ".d")
        return [n for n in names if folder.endswith("/deps") and not n.endswith(libraries)]

    if target := next((t for t in targets if os.path.isdir(f"{t}/debug/deps")), None):
        for part in matches(target, "debug/deps", "debug/build", "debug/.fingerprint"):
            shutil.copytree(f"{target}/{part}", f"{build}/cargo/{part}", ignore=not_dependencies)


LANGUAGE = Language(
    name="rust",
    title="Rust",
    grammar="tree_sitter_rust.language",
    sample="fn f() {}",
    nodes={
        "functions": "function_item",
        "scopes": "impl_item trait_item mod_item",
        "imports": "use_declaration extern_crate_declaration",
        "opaque": "token_tree attribute_item",
        "conditionals": "while_expression",
        "loops": "for_expression",
        "updates": "compound_assignment_expr",
        "assignments": "let_declaration",
        "prints": "macro_invocation",
        "expression_bodies": "match_arm",
        "value_blocks": "block",
        "branches": "match_expression loop_expression unsafe_block",
        "infix": "compound_assignment_expr",
    },
    nesting=rb"fn",
    name_of=_name_of,
    boundaries={"..": "..=", "..=": ".."},
    library=r"^(?:pub )?(?:use|extern crate) ([a-z]\w*)",
    standard="std core alloc crate self super",
    reader="learner.syntax.imports.rust",
    test_settings=r"Cargo\.toml",
    inline_tests=rb"#\[(?:cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{|test\])",
    runners=(when("cargo test", "Cargo.toml"),),
    copy_env={"CARGO_TARGET_DIR": "{build}/cargo", "CARGO_BUILD_BUILD_DIR": "{build}/cargo"},
    seed=_seed,
)
