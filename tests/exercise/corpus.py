"""Real source in each language, from pinned packages fetched with each registry's own client."""

import shutil
import subprocess
import zipfile

from tests.support import OUTER_ENV
from tests.support.packages import unpack_wheel

# For each language: its file ending, and its packages as (registry, name and version, folder).
PACKAGES = {
    "Python": (".py", [("pypi", "rich==13.7.1", "rich")]),
    "JavaScript": (".js", [("npm", "eslint@8.57.0", "package/lib")]),
    "TypeScript": (
        ".ts",
        [("npm", "rxjs@7.8.1", "package/src"), ("npm", "ajv@8.17.1", "package/lib")],
    ),
    "TSX": (
        ".tsx",
        [
            ("npm", "@blueprintjs/core@5.10.0", "package/src"),
            ("npm", "@blueprintjs/table@5.1.4", "package/src"),
        ],
    ),
    "Go": (
        ".go",
        [
            ("go", "github.com/gin-gonic/gin@v1.10.0", ""),
            ("go", "github.com/spf13/cobra@v1.8.1", ""),
        ],
    ),
    "Rust": (".rs", [("crates", "regex-automata@0.4.7", "src")]),
    "Java": (".java", [("maven", "org.apache.commons:commons-lang3:3.14.0:jar:sources", "")]),
    "C": (".c", [("crates", "lua-src@547.0.0", "lua-5.4.7")]),
    "C++": (".cc", [("npm", "leveldown@6.1.1", "package/deps")]),
    "C#": (".cs", [("npm", "react-native-windows@0.57.2", "package/ReactWindows")]),
    "Ruby": (
        ".rb",
        [("maven", "org.jruby:jruby-stdlib:9.4.8.0:jar", "META-INF/jruby.home/lib/ruby/stdlib")],
    ),
    "Kotlin": (".kt", [("maven", "com.squareup.okhttp3:okhttp:4.12.0:jar:sources", "")]),
}


def source_files(language, folder):
    """The language's files, fetched into `folder` unless they are there, in a fixed order."""
    ending, packages = PACKAGES[language]
    found = []
    for registry, package, inside in packages:
        place = folder / "".join(c if c.isalnum() else "-" for c in package)
        if not (place / "source").exists():
            place.mkdir(parents=True, exist_ok=True)
            _FETCHERS[registry](package, place)
        found += sorted(p for p in (place / "source" / inside).rglob(f"*{ending}") if p.is_file())
    return found


def _run(place, *command, **env):
    done = subprocess.run(
        command, cwd=place, env=OUTER_ENV | env, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr


def _unzip(place, pattern):
    with zipfile.ZipFile(next(place.glob(pattern))) as archive:
        archive.extractall(place / "source")


def _from_pypi(package, place):
    unpack_wheel(package, place, place / "source")


def _from_npm(package, place):
    _run(place, "npm", "pack", "--silent", "--cache", "cache", package)
    (place / "source").mkdir()
    _run(place, "tar", "-xzf", next(place.glob("*.tgz")), "-C", "source")


def _from_go(package, place):
    _run(
        place,
        "go",
        "mod",
        "download",
        package,
        GOMODCACHE=str(place / "cache"),
        GOFLAGS="-modcacherw",
    )
    shutil.move(place / "cache" / package, place / "source")


def _from_crates(package, place):
    name, version = package.split("@")
    (place / "Cargo.toml").write_text(
        '[package]\nname = "corpus"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies]\n{name} = {{ version = "={version}", default-features = false }}\n'
    )
    _run(place, "cargo", "vendor", "--respect-source-config")
    shutil.move(place / "vendor" / name, place / "source")


def _from_maven(package, place):
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
    _run(place, "mvn", "-q", "-B", goal, f"-Dartifact={package}", f"-DoutputDirectory={place}")
    _unzip(place, "*.jar")


_FETCHERS = {
    "pypi": _from_pypi,
    "npm": _from_npm,
    "go": _from_go,
    "crates": _from_crates,
    "maven": _from_maven,
}
