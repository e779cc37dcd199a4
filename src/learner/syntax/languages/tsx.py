from dataclasses import replace

from learner.syntax.languages import typescript

LANGUAGE = replace(typescript.LANGUAGE, title="TSX", grammar="tree_sitter_typescript.language_tsx")
