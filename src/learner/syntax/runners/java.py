"""Maven's Surefire."""

import os
import re
import shlex

from learner.syntax.facts import text_in, upwards
from learner.syntax.runners import Case, Framework, Ran, Versions, junit, matches, within

# The plugins that judge style or coverage, or only package, each with the property that skips it.
_GATES = {
    "jacoco": "jacoco.skip",
    "checkstyle": "checkstyle.skip",
    "spotless": "spotless.check.skip",
    "apache-rat": "rat.skip",
    "animal-sniffer": "animal.sniffer.skip",
    "maven-bundle-plugin": "bundle.skip",
}
_REPORTS = tuple(f"{'*/' * depth}target/surefire-reports/TEST-*.xml" for depth in range(4))
_PROPERTY = r'<property name="([^"]*)" value="([^"]*)"'
_ADVICE = (
    r"(?m)^\[ERROR\] (?:Failed to execute goal .*There are test failures|-> \[Help|To see the full"
    r"|Re-run Maven)[\s\S]*"
)
_OTHERS_FRAMES = r"(?m)^\tat (?:org\.junit\.|java\.base/).*\n?"


def _select(top: str, place: str, tests: list[str]) -> str | None:
    poms = {folder: text_in(f"{top}/{folder}/pom.xml") for folder in upwards(place)}
    if not poms[place]:
        return None
    reactor = [place, *(folder for folder, pom in poms.items() if "<module>" in pom)][-1]
    words = ["./mvnw" if matches(f"{top}/{reactor}", "mvnw") else "mvn", "-B", "-q", "test"]
    if reactor != place:
        words += ["-pl", os.path.relpath(f"/{place}", f"/{reactor}"), "-am"]
    if tests:
        classes = (os.path.splitext(os.path.basename(test))[0] for test in tests)
        words.append(f"-Dtest={','.join(classes)}")
    if tests and reactor != place:
        words += ["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
    words += [f"-D{off}" for gate, off in _GATES.items() if any(gate in p for p in poms.values())]
    return within(reactor, shlex.join(words))


def _read(ran: Ran) -> tuple[list[Case], str]:
    cases = [case for path in _reports(ran) for case in junit(path)]
    broken = [Case("", "broken")] if re.search("(?i)COMPILATION (?:ERROR|f)", ran.output) else []
    return cases + broken, re.sub(_OTHERS_FRAMES, "", re.sub(_ADVICE, "", ran.output))


def _again(ran: Ran, versions: Versions) -> str | None:
    import html

    from learner.syntax.runners import jvm

    report = next(map(text_in, _reports(ran)), "")
    properties = {name: html.unescape(value) for name, value in re.findall(_PROPERTY, report)}
    return jvm.command(properties, versions)


def _reports(ran: Ran) -> list[str]:
    reports = (f"{ran.folder}/{name}" for name in matches(ran.folder, *_REPORTS))
    return [path for path in reports if os.path.getmtime(path) >= ran.since]


MAVEN = Framework(
    _select,
    r"(?:^|/)(?:Test\w*|\w*Tests?|\w*TestCase)\.\w+$",
    r"\bmvnw?\b",
    _read,
    # Maven itself runs too briefly for the JVM's optimising compiler to pay.
    flags=" -XX:TieredStopAtLevel=1",
    variable="MAVEN_OPTS",
    again=_again,
)
