from learner.syntax.language import Language, Slip
from learner.syntax.runners import matches
from learner.syntax.runners.java import MAVEN


def _gradle(place: str, top: str) -> str | None:
    if matches(place, "gradlew"):
        return "./gradlew test"
    return "gradle test" if matches(place, "settings.gradle", "settings.gradle.kts") else None


def _maven(place: str, top: str) -> str | None:
    if not matches(place, "pom.xml"):
        return None
    return "./mvnw -B test" if matches(place, "mvnw") else "mvn -B test"


_OUTPUTS = (
    r"(?:<build>(?:(?!<(?:resource|testResource|plugin)|</build>)[\s\S])*?<directory>\s*"
    r"|<(?:outputDirectory|testOutputDirectory)>\s*"
    r"""|\bbuildDir(?:ectory)?\b[^\n"']{0,30}["'])(?=/|\$\{(?:user\.home|env\.|System\.))"""
)

LANGUAGE = Language(
    name="java",
    title="Java",
    grammar="tree_sitter_java.language",
    sample="class A { void f() {} }",
    gaps=(rb"\b(value) (?:class|record) |\bimport (module) |\bcase (final) |(@\w++) ?\.\.\.",),
    # A record's members follow a bracket too, so from the first record on, all is kept.
    before_body=rb"record\s++[^\s(<=;,)]++\s*+[(<].*|\)\s*+(?:throws [\w., ]++)?(\{)",
    stub='throw new UnsupportedOperationException("Write this function");',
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
    frameworks=(MAVEN,),
    # A daemon would outlive the copy, and `mvn install` would publish its broken jar.
    copy_env={
        "GRADLE_OPTS": " -Dorg.gradle.daemon=false",
        "MAVEN_OPTS": " -Dmaven.install.skip",
    },
    outputs=(r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?", _OUTPUTS),
    user_settings=("~/.gradle/init.gradle*", "~/.gradle/init.d/*"),
    slips=(
        Slip("swallowed", 0.55, "catch_clause", r"\{\s*throw [^;]*;(\s*\})$", r"{\1"),
        Slip(
            "copy",
            0.9,
            "object_creation_expression",
            r"^new \w+(?:List|Map|Set)<>\((\w+)\)$",
            r"\1",
        ),
        Slip("copy", 0.9, "method_invocation", r"^(?:List|Map|Set)\.copyOf\((\w+)\)$", r"\1"),
        Slip("copy", 0.9, "method_invocation", r"^(?!this\b)(\w+)\.clone\(\)$", r"\1"),
        Slip(
            "step",
            0.8,
            "method_invocation",
            r"\.(?:trim|strip|to(?:Lower|Upper)Case)\([\w.]*\)$",
            "",
        ),
        Slip("operator", 0.6, "continue_statement", "^continue;", "break;"),
    ),
    mistaken_for={
        "equalsIgnoreCase": "equals",
        "lastIndexOf": "indexOf",
        "startsWith": "contains",
        "anyMatch": "allMatch",
        "min": "max",
        "max": "min",
        "putIfAbsent": "put",
    },
    stand_ins={
        "false": ("({}) && false",),
        "true": ("({}) || true",),
        "statement": ("if (false) {}", "new Object()"),
        "value": ("(true ? null : {})",),
    },
    tripwire="if (true) throw new Error();",
)
