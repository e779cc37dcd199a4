from dataclasses import replace

from learner.syntax.languages import javascript

LANGUAGE = replace(
    javascript.LANGUAGE,
    name="typescript",
    title="TypeScript",
    grammar="tree_sitter_typescript.language_typescript",
    sample="function f(): void {}",
)
