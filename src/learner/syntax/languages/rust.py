from tree_sitter import Node

from learner.syntax.language import Language, Slip, bare_type, when
from learner.syntax.parsing import field_text
from learner.syntax.runners.rust import CARGO, seed


def _name_of(node: Node, parent: Node, source: bytes) -> str:
    return bare_type(field_text(node, "type" if node.type == "impl_item" else "name", source))


LANGUAGE = Language(
    name="rust",
    title="Rust",
    grammar="tree_sitter_rust.language",
    sample="fn f() {}",
    gaps=(
        rb"\b(const) trait |\bimpl(?:<[^{}\n]{0,200}>)? (const) |(\[const\])",
        rb"\b(safe) (?:fn|static) ",
    ),
    above_body=rb"(?:pub\S*+ )?(?:(?:async )?fn|struct|enum|trait|mod|\)) [^\r\n/]*+(?<=\{)",
    sought=(b"crate::", b"test]"),
    stub='todo!("Write this function")',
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
    frameworks=(CARGO,),
    copy_env={"CARGO_TARGET_DIR": "{build}/cargo", "CARGO_BUILD_BUILD_DIR": "{build}/cargo"},
    seed=seed,
    slips=(
        Slip(
            "swallowed",
            0.7,
            "expression_statement",
            r"^((?!write|f\w*\.write).+)\?;$",
            r"let _ = \1;",
        ),
        Slip("step", 0.8, "call_expression", r"\.(?:trim\w*|rev|abs)\(\)$", ""),
        Slip("step", 0.8, "call_expression", r"\.trim_\w+_matches\([^()]*\)$", ""),
        Slip("guard", 0.8, "call_expression", r"^(?:\w+::)+min\(([\w.]+), [\w.()]+\)$", r"\1"),
        Slip("guard", 0.8, "call_expression", r"\.(?:min|max)\([\w.]+\)$", ""),
        Slip("operator", 0.6, "continue_expression", "^continue$", "break"),
    ),
    mistaken_for={
        "rfind": "find",
        "any": "all",
        "all": "any",
        "min": "max",
        "max": "min",
        "starts_with": "contains",
        "saturating_add": "wrapping_add",
        "rsplit": "split",
        "saturating_sub": "wrapping_sub",
        "is_ascii_alphanumeric": "is_ascii_alphabetic",
    },
    stand_ins={
        "statement": ("if false { {}; }",),
        "value": ("(if true { Default::default() } else { {} })",),
    },
    tripwire="if true { panic!() }",
)
