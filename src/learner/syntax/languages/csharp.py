from learner.syntax.language import Language, Slip, when

# MSBuild takes each of these from the environment too.
_OUTPUTS = ("ArtifactsPath", "BaseOutputPath", "BaseIntermediateOutputPath", "OutputPath", "OutDir")

LANGUAGE = Language(
    name="csharp",
    title="C#",
    grammar="tree_sitter_c_sharp.language",
    sample="class A { int f() { return 1; } }",
    stub='throw new System.NotImplementedException("Write this function");',
    nodes={
        "functions": "method_declaration constructor_declaration local_function_statement",
        "scopes": "class_declaration interface_declaration enum_declaration record_declaration "
        "struct_declaration",
        "imports": "using_directive",
        "opaque": "interpolated_string_expression",
        "updates": "postfix_unary_expression prefix_unary_expression",
        "calls": "invocation_expression",
        "expression_bodies": "arrow_expression_clause",
    },
    nesting=rb"[\w>\])?] \w+ ?[<(]",
    statement_hole="{}()",
    library=r"^using (?:static )?([A-Z]\w*(?:\.\w+)?)[\w.]*;",
    standard="System",
    test_files=r"\wSpec\.|^Test[A-Z]",
    runners=(when("dotnet test", "*.sln", "*.slnx", "*Test*.csproj"),),
    copy_env={"MSBUILDDISABLENODEREUSE": "1", **dict.fromkeys(_OUTPUTS, "")},
    outputs=(
        r".*\.(?:csproj|props)",
        rf"<(?:{'|'.join(_OUTPUTS)})\b[^>]*>(?=/|\$\((?:HOME|TMPDIR)\))",
    ),
    slips=(Slip("await", 0.9, "expression_statement", "^await ", ""),),
    stand_ins={"value": ("(true ? default : {})",)},
    tripwire="if (true) throw new System.Exception();",
)
