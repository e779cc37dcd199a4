from dataclasses import replace

from learner.syntax.languages import java

LANGUAGE = replace(
    java.LANGUAGE,
    name="kotlin",
    title="Kotlin",
    grammar="tree_sitter_kotlin.language",
    sample="fun f() = 1\n",
    gaps=(
        rb"\b(context\([^()]{0,200}+\))\s",
        rb"(?m)^[ \t]*+(?:is |else)[\w.<>]*+ (if [^\n]{1,200}?) ->",
    ),
    stub='TODO("Write this function")',
    nodes={
        "functions": "function_declaration",
        "scopes": "class_declaration object_declaration",
        "imports": "package_header",
        "opaque": "multiline_string_literal function_value_parameters",
        "conditionals": "do_while_statement",
        "expression_bodies": "function_body",
        "blocks": "lambda_literal",
        "value_blocks": "lambda_literal",
        "branches": "when_expression",
        "arguments": "value_arguments",
    },
    nesting=rb"fun",
    terminator="",
    loop_parts=lambda loop, children: [("items", children[-2])] if len(children) > 2 else [],
    boundaries={"..": " until ", "..<": ".."},
    standard="java javax kotlin",
    reader="",
    slips=(),
    mistaken_for={},
    stand_ins={},
    tripwire='if (true) error("hole")',
)
