"""The control of a Maven project, which runs in one JVM wherever that gives Maven's own result."""

import shutil

import pytest

from tests.exercise.test_working import fill
from tests.project.shops import SHOPS, opened

pytestmark = pytest.mark.full

SHOP = SHOPS["maven"]
JUPITER = (
    "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-api</artifactId>"
    "<version>5.12.2</version></dependency></dependencies>"
)
SUREFIRE = (
    "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.3</version>"
    "<configuration>%s</configuration></plugin></plugins></build></project>"
)
BOTH = "assertEquals(7, Cart.rest(10, 3)); assertEquals(0, Cart.rest(1, 3));"
NO_GUARD = "assertEquals(7, Cart.rest(10, 3));"


@pytest.fixture
def check(sandbox):
    """Checks the original as an answer. Gives the control's verdict, and how often Maven ran."""
    repo, env = opened(sandbox, "maven")
    starts, maven = sandbox.base / "starts", sandbox.base / "counting/mvn"
    maven.parent.mkdir()
    real = shutil.which("mvn", path=env["PATH"])
    maven.write_text(f'#!/bin/sh\necho >> "{starts}"\nexec "{real}" "$@"\n')
    maven.chmod(0o755)
    env["PATH"] = f"{maven.parent}:{env['PATH']}"

    def run(tests=None, settings=""):
        if tests:
            pom = SHOP.files["shop/pom.xml"].partition("<groupId>junit")[0] + JUPITER
            head = (
                "import org.junit.jupiter.api.*; import static org.junit.jupiter.api.Assertions.*;"
            )
            repo.write("shop/pom.xml", pom + SUREFIRE % settings)
            repo.write("shop/src/test/java/OtherTest.java", "class OtherTest {}\n")
            repo.write(SHOP.test, f"{head}\nclass PayingTest {{\n{tests}\n}}\n")
        fill(sandbox, repo, "cut", SHOP.source, "--function", "rest")
        repo.write(SHOP.source, SHOP.files[SHOP.source])
        result = fill(sandbox, repo, "check", "--json", env=env, timeout=900, expect=None).json
        return result["control"], len(starts.read_text())

    run.repo = repo
    return run


def test_maven_starts_once_for_junit_4(check):
    pom = SHOP.files["shop/pom.xml"].replace("</project>", SUREFIRE % "")
    check.repo.write("shop/pom.xml", pom)
    assert check() == ("noticed", 1)


@pytest.mark.parametrize(("body", "verdict"), [(BOTH, "noticed"), (NO_GUARD, "unnoticed")])
def test_maven_starts_once_for_junit_5(check, body, verdict):
    assert check(f"@Test void change() {{ {body} }}") == (verdict, 1)


def test_each_answer_starts_with_new_static_fields(check):
    tests = f"static int runs; @Test void change() {{ assertEquals(1, ++runs); {NO_GUARD} }}"
    assert check(tests) == ("unnoticed", 1)


def test_an_answer_that_hangs_is_noticed_and_the_rest_are_still_tried(check):
    assert check(
        "@Test void change() throws Exception {"
        " while (Cart.rest(1, 3) != 0) Thread.sleep(50); assertEquals(7, Cart.rest(10, 3)); }"
    ) == ("noticed", 1)


def test_a_test_that_passes_only_once_in_a_jvm_proves_nothing(check):
    once = 'assertNull(System.setProperty("opened", "yes"));'
    verdict, starts = check(f"@Test void change() {{ {once} {NO_GUARD} }}")
    assert verdict == "unnoticed" and starts > 1


def test_a_test_that_needs_mavens_settings_is_left_to_maven(check):
    verdict, starts = check(
        f"@Test void change() {{ {NO_GUARD} }} @Test void guard() {{"
        f' Assumptions.assumeTrue(Boolean.getBoolean("open")); {BOTH} }}',
        settings="<systemPropertyVariables><open>true</open></systemPropertyVariables>",
    )
    assert verdict == "noticed" and starts > 1


def test_a_test_that_the_build_leaves_out_never_runs(check, sandbox):
    mark = sandbox.base / "ran"
    verdict, _ = check(
        f'@Test void change() {{ {NO_GUARD} }} @Test @Tag("live") void live() {{'
        f' new java.io.File("{mark}").mkdir(); {BOTH} }}',
        settings="<excludedGroups>live</excludedGroups>",
    )
    assert verdict == "unnoticed" and not mark.exists()


def test_a_wrong_answer_writes_nothing_beside_the_real_classes(check):
    assert check(
        "@Test void change() { if (Cart.rest(10, 3) != 7)"
        ' new java.io.File(getClass().getResource("/PayingTest.class").getPath() + ".bad").mkdir();'
        f" {BOTH} }}"
    ) == ("noticed", 1)
    assert not list(check.repo.root.rglob("*.bad"))


def test_tests_that_are_only_slow_do_not_count_as_a_hang(check):
    slow = f"@Test void change() throws Exception {{ Thread.sleep(6500); {NO_GUARD} }}"
    assert check(slow) == ("unnoticed", 1)
