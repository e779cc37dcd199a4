"""Running JUnit on versions of one Java file, in one JVM, with what Maven has built already."""

from __future__ import annotations

import os
import re
import shlex
import shutil

from learner import files
from learner.syntax.facts import text_in
from learner.syntax.runners import Versions

# The build decides whether such tests run, and that is not known here.
_GROUPED = re.compile(r"@(?:Tag|Category)\b")
# Surefire fetches these for itself, so a project need not name them.
_BESIDE = {
    "junit-platform-commons": ("junit-platform-launcher", "junit-platform-engine"),
    "junit-jupiter-api": ("junit-jupiter-engine",),
}
_QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
# Each gives the number of tests that passed, or -1 if one failed.
_PLATFORM = """\
        var request = org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder.request();
        for (var test : tests) {
            request.selectors(
                org.junit.platform.engine.discovery.DiscoverySelectors.selectClass(test));
        }
        var listener = new org.junit.platform.launcher.listeners.SummaryGeneratingListener();
        org.junit.platform.launcher.core.LauncherFactory.create()
            .execute(request.build(), listener);
        var summary = listener.getSummary();
        return summary.getTotalFailureCount() > 0 ? -1 : summary.getTestsSucceededCount();
"""
_JUNIT_4 = """\
        var junit = new org.junit.runner.JUnitCore();
        var skipped = new ArrayList<Object>();
        junit.addListener(new org.junit.runner.notification.RunListener() {
            public void testAssumptionFailure(org.junit.runner.notification.Failure failure) {
                skipped.add(failure);
            }
        });
        var result = junit.run(tests.toArray(new Class<?>[0]));
        return result.wasSuccessful() ? result.getRunCount() - skipped.size() : -1;
"""
# Each version gets a class loader of its own, so that the project's static state starts anew.
_PROGRAM = """\
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import javax.tools.*;

class Rerun {
    static JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    static StandardJavaFileManager sources = javac.getStandardFileManager(null, null, null);

    static long passing(List<Class<?>> tests) {
%s    }

    static String outcome(File source, String built, String tests, long seconds) throws Exception {
        var own = source.getParent() + ":" + built;
        var all = own + ":" + System.getProperty("java.class.path");
        var options = List.of("-g", "-parameters", "-implicit:none", "-encoding", "UTF-8",
            "-cp", all, "-d", source.getParent());
        var units = sources.getJavaFileObjects(source);
        if (!javac.getTask(new StringWriter(), sources, null, options, null, units).call()) {
            return "broken 0 0";
        }
        var places = new ArrayList<URL>();
        for (var place : own.split(":")) places.add(new File(place).toURI().toURL());
        var loader = new URLClassLoader(places.toArray(new URL[0]));
        var classes = new ArrayList<Class<?>>();
        for (var test : tests.split(",")) classes.add(loader.loadClass(test));
        var run = new FutureTask<>(() -> passing(classes));
        var thread = new Thread(run);
        thread.setContextClassLoader(loader);
        long start = System.nanoTime();
        thread.start();
        try {
            long count = run.get(seconds, TimeUnit.SECONDS);
            long milliseconds = (System.nanoTime() - start) / 1_000_000;
            return (count < 0 ? "failed 0" : "passed " + count) + " " + milliseconds;
        } catch (TimeoutException late) {
            return "timed_out 0 0";
        }
    }

    public static void main(String[] words) throws Exception {
        var results = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        try {
            for (var group : Arrays.copyOfRange(words, 5, words.length)) {
                for (var number : group.split(",")) {
                    var source = new File(words[0] + "/" + number, words[1]);
                    var outcome = outcome(source, words[2], words[3], Long.parseLong(words[4]));
                    results.println("\\nversion " + number + " " + outcome);
                    if (outcome.startsWith("timed_out")) return;
                    if (!outcome.startsWith("broken")) break;
                }
            }
        } finally {
            // The tests may have left threads running.
            results.flush();
            Runtime.getRuntime().halt(0);
        }
    }
}
"""


def command(properties: dict[str, str], versions: Versions) -> str | None:
    """`properties` are those of the JVM in which the tests have just passed."""
    entries = properties.get("surefire.test.class.path", "").split(":")
    jars = [entry for entry in entries if entry.endswith(".jar")]
    built = [entry for entry in entries if os.path.isdir(entry)]
    jars += [
        jar.replace(known, other)
        for jar in jars
        for known, others in _BESIDE.items()
        for other in others
        if known in jar
    ]
    is_platform = any("junit-platform-launcher" in jar for jar in jars)
    texts = {test: text_in(f"{versions.top}/{test}") for test in versions.tests}
    if not (built and versions.file.endswith(".java")) or any(map(_GROUPED.search, texts.values())):
        return None
    # A test may write beside its classes, which must then not be the real project's.
    built = [shutil.copytree(each, f"{versions.folder}/built-{n}") for n, each in enumerate(built)]
    program, module = f"{versions.folder}/Rerun.java", properties.get("user.dir", ".")
    text = _PROGRAM % (_PLATFORM if is_platform else _JUNIT_4)
    files.write(program, text.encode(), durable=False)
    words = [
        *(f"{properties.get('java.home')}/bin/java", "-ea", *_QUICK_START),
        *(f"-Dbasedir={module}", "-cp", ":".join(jars), program),
        *(versions.folder, os.path.basename(versions.file), ":".join(built)),
        ",".join(_class_of(test, text) for test, text in texts.items()),
        str(round(versions.seconds)),
        *(",".join(map(str, group)) for group in versions.groups),
    ]
    return f"cd {shlex.quote(module)} && {shlex.join(words)}"


def _class_of(path: str, text: str) -> str:
    package = re.search(r"(?m)^\s*package\s+([\w.]+)", text)
    name = os.path.splitext(os.path.basename(path))[0]
    return f"{package[1]}.{name}" if package else name
