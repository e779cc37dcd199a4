from learner.syntax.language import Language, matches


def _gradle(place: str, top: str) -> str | None:
    if matches(place, "gradlew"):
        return "./gradlew test"
    return "gradle test" if matches(place, "settings.gradle", "settings.gradle.kts") else None


def _maven(place: str, top: str) -> str | None:
    if not matches(place, "pom.xml"):
        return None
    return "./mvnw -B test" if matches(place, "mvnw") else "mvn -B test"


LANGUAGE = Language(
    name="java",
    title="Java",
    grammar="tree_sitter_java.language",
    sample="class A { void f() {} }",
    nodes={
        "functions": "method_declaration constructor_declaration compact_constructor_declaration",
        "scopes": "class_declaration interface_declaration enum_declaration record_declaration",
        "imports": "package_declaration",
        "loops": "enhanced_for_statement",
        "calls": "method_invocation",
    },
    nesting=rb"new|class|record|enum|interface",
    statement_hole="{}()",
    library=r"^import (?:static )?([a-z]\w*(?:\.[a-z]\w*){0,2})\.",
    standard="java javax",
    reader="learner.syntax.imports.java",
    test_files=r"(?:\wSpec|[a-z]IT)\.|^Test[A-Z]",
    test_settings=r"pom\.xml|build\.gradle(?:\.kts)?",
    runners=(_maven, _gradle),
)
