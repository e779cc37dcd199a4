"""How to write a one-line comment in a file, by its name."""

import os

from learner.syntax.languages import REGISTRY, ending_of, interpreter_of, name_of


class Comment:
    def __init__(self, leader: str, closer: str = "") -> None:
        self.leader, self.closer = leader, closer

    def around(self, text: str) -> str:
        return f"{self.leader} {text} {self.closer}".rstrip()


# Endings, and the whole names and interpreters of files that have none.
_KINDS = {
    Comment("//"): "swift scala sc dart groovy gradle zig sol proto m mm fs fsx d v sv cu glsl "
    "hlsl wgsl metal scss less sass jsonc json5 prisma gleam odin pas adoc jenkinsfile",
    Comment("#"): "sh bash zsh ksh dash fish ps1 psm1 pl pm perl r jl ex exs nim cr tcl awk pyi "
    "pyx gd coffee yml yaml toml cfg conf properties tf tfvars hcl nix cmake mk bzl bazel star "
    "graphql gql feature makefile gnumakefile dockerfile containerfile justfile cmakelists.txt "
    "requirements.txt .gitignore .dockerignore .gitattributes .editorconfig .bashrc .zshrc",
    Comment("--"): "sql psql lua hs elm purs ada adb ads vhd vhdl lean",
    Comment(";"): "lisp el clj cljs cljc edn scm rkt asm ini",
    Comment("%"): "tex sty erl hrl",
    Comment("!"): "f90 f95 f03 f08",
    Comment("'"): "vb vbs bas",
    Comment('"'): "vim .vimrc",
    Comment("REM"): "bat cmd",
    Comment("/*", "*/"): "css",
    Comment("(*", "*)"): "ml mli sml",
    Comment("{#", "#}"): "j2 jinja jinja2 njk twig",
    Comment("<!--", "-->"): "html htm xhtml xml xsl xslt svg md markdown vue svelte csproj xaml",
}
_BY_KIND = {kind: comment for comment, kinds in _KINDS.items() for kind in kinds.split()}


def comment_of(path: str, source: bytes = b"") -> Comment | None:
    """None when the syntax is unknown. `source` tells it for a script with no ending."""
    if name := name_of(path, source):
        return Comment(REGISTRY[name].comment)
    return _BY_KIND.get(kind_of(path, source))


def embedded_kind(path: str, before: bytes) -> str | None:
    """`js` or `css`, if the text after `before` is in a page's script or style element."""
    if ending_of(path) not in ("html", "htm", "vue", "svelte"):
        return None
    before = before.lower()
    for tag, kind in ((b"script", "js"), (b"style", "css")):
        if before.rfind(b"<" + tag) > before.rfind(b"</" + tag):
            return kind
    return None


def kind_of(path: str, source: bytes = b"") -> str:
    """What a file with no grammar is known by: its name, its ending or its interpreter."""
    name = os.path.basename(path).lower()
    if name in _BY_KIND and (len(name) > 6 or name.startswith(".")):
        return name
    if name.startswith("dockerfile."):
        return "dockerfile"
    return ending_of(path) or interpreter_of(source)
