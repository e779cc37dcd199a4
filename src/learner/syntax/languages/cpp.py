from dataclasses import replace

from learner.syntax.languages import c

LANGUAGE = replace(
    c.LANGUAGE,
    name="cpp",
    title="C++",
    grammar="tree_sitter_cpp.language",
    nodes={
        **c.LANGUAGE.nodes,
        "scopes": "class_specifier struct_specifier union_specifier",
        "imports": "preproc_include using_declaration",
        "loops": "for_range_loop",
        "parentheses": "condition_clause",
    },
    nesting=rb"\n[^\s}]|class|struct|union",
)
