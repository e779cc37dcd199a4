from learner.syntax.language import Language
from learner.syntax.runners import matches


def _rspec_or_rake(place: str, top: str) -> str | None:
    bundle = "bundle exec " if matches(place, "Gemfile") else ""
    if matches(place, ".rspec", "spec/*_spec.rb", "spec/*/*_spec.rb"):
        return f"{bundle}rspec"
    return f"{bundle}rake test" if matches(place, "Rakefile") and matches(place, "test") else None


LANGUAGE = Language(
    name="ruby",
    title="Ruby",
    grammar="tree_sitter_ruby.language",
    sample="def f\n  1\nend",
    stub='raise NotImplementedError, "Write this function"',
    nodes={
        "functions": "method singleton_method",
        "scopes": "class module",
        "opaque": "heredoc_body method_parameters",
        "ifs": "unless if_modifier unless_modifier",
        "conditionals": "elsif until while_modifier until_modifier",
        "updates": "operator_assignment",
        "expression_bodies": "method singleton_method",
        "blocks": "body_statement block_body then else do",
        "value_blocks": "block body_statement block_body then else",
        "branches": "case case_match begin rescue ensure for next break",
        "infix": "binary range operator_assignment",
    },
    nesting=rb"def",
    terminator="",
    catches=lambda node, source: any(child.type == "rescue" for child in node.named_children),
    boundaries={"..": "...", "...": ".."},
    library=r"""^require ["'](\w[\w-]*)""",
    standard="date erb fileutils json logger net open3 optparse pathname set time uri yaml",
    test_settings=r"Rakefile|\.rspec",
    runners=(_rspec_or_rake,),
    stand_ins={"statement": ("nil",), "value": ("nil",)},
)
