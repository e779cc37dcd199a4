from dataclasses import replace

from learner.syntax.languages import javascript

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="typescript",
    title="TypeScript",
    grammar="tree_sitter_typescript.language_typescript",
    sample="function f(): void {}",
    # A checker takes the code behind a plain `false` for unreachable, and its types for `never`.
    stand_ins={
        "false": ("({}) && (false as boolean)",),
        "true": ("({}) || (true as boolean)",),
        "statement": ("void 0",),
        "value": ("(undefined as any)",),
    },
    gaps=(
        *javascript.LANGUAGE.gaps,
        # Overloads with no semicolon between them.
        rb"[\w>\])}/]\r?\n\s*?(?P<end>[ \t])<[\w\r\n]",
        rb"[<,]\s*+(in out|in|out) \w|\b(accessor) [#\w]",
    ),
)
