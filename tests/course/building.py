"""A small project, and a course on it that is built through the command line."""

import json
import sys

PROJECT = {
    "pyproject.toml": (
        '[project]\nname = "till-roll"\nversion = "1.0"\n\n'
        '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
    ),
    "src/till/__init__.py": "RATE = 20\n\n\ndef tax(cents):\n    return cents * RATE // 100\n",
}
SOLUTION = (
    "def gross(cents):\n    if cents < 0:\n        raise ValueError\n    return cents + tax(cents)"
)
VERDICT = {
    "setup_runs": True,
    "guided_cells_run": True,
    "could_complete_without_solution": True,
    "validation_passed": True,
    "solution_matches": True,
    "stuck_points": [],
    "ambiguities": ["Is zero allowed?"],
    "missing_info": [],
}


def exercise(number=1, **changes):
    return {
        "number": number,
        "title": "Add the tax",
        "goal": "Price an item.",
        "exercise_type": "use",
        "setup_code": "from till import tax",
        "guided_cells": [
            {"cell_type": "markdown", "source": "Tax is a fifth."},
            {"cell_type": "code", "source": "tax(100)"},
        ],
        "task_description": "Write `gross`.",
        "scaffold_code": "def gross(cents):\n    raise NotImplementedError",
        "validation_code": "assert gross(100) == 120\nassert gross(0) == 0\nprint('Well done')",
        "solution_code": SOLUTION,
    } | changes


def curriculum(numbers):
    slots = "".join(
        f"\n<!-- step:1.1:exercise-{n:02d} -->\n- [ ] Exercise {n:02d} — pending\n" for n in numbers
    )
    return (
        '# Learn Till\n\n<a id="s1.1"></a>\n### Section 1.1: Tax\n\n'
        "<!-- step:1.1:read-tax -->\n- [ ] Read [__init__.py:4-5](src/till/__init__.py)\n" + slots
    )


def manifest(numbers, emission="notebook"):
    return "# Plan\n" + "".join(
        f'\n## Exercise {n}: Add the tax\n\n```yaml\nexercise: {n}\nsection: "1.1"\ntype: use\n'
        f"emission: {emission}\nslot: exercise-{n:02d}\nstatus: planned   # moves forward\n```\n"
        for n in numbers
    )


class Course:
    """The course in `learn/` of a repository. Its kernels are those of the tests' own Python."""

    def __init__(self, sandbox, repo):
        self.sandbox = sandbox
        self.repo = repo
        self.folder = repo / "learn"

    def __truediv__(self, name):
        return self.folder / name

    def run(self, *arguments, **options):
        return self.sandbox.run("course", *arguments, **{"cwd": self.repo} | options)

    def plan(self, *specs, depth="light", manager="uv"):
        numbers = [spec["number"] for spec in specs]
        self.run("init", "--env-manager", manager, "--depth", depth)
        self.repo.write("learn/curriculum.md", curriculum(numbers))
        self.repo.write("learn/internals/exercise-plan.md", manifest(numbers))
        return self

    def scaffold(self, *specs, **options):
        path = self.sandbox.base / "spec.json"
        path.write_text(json.dumps({"exercises": specs}))
        return self.run("scaffold", path, **options)

    def build(self, *specs, **choices):
        self.plan(*specs, **choices).scaffold(*specs)
        return self

    def validate(self, *arguments, **options):
        return self.run("validate", "--python", sys.executable, *arguments, **options)

    def check(self, *arguments, **options):
        return self.run("check", "--python", sys.executable, *arguments, **options)

    def failures(self):
        result = self.run("reconcile", "--json", expect=None)
        assert result.json["ok"] == (result.code == 0) == (not result.json["failures"])
        return result.json["failures"]

    def notebook(self, number=1):
        [path] = self.folder.glob(f"notebooks/exercise-{number:02d}*.ipynb")
        return path

    def report_file(self, number=1):
        return self / f"internals/validation/exercise-{number:02d}.validation.json"

    def report(self, number=1):
        return json.loads(self.report_file(number).read_text())

    def cell(self, role, number=1):
        cells = json.loads(self.notebook(number).read_text())["cells"]
        return next(c for c in cells if c["metadata"].get("tags") == [f"role:{role}"])

    def type_into(self, role, source, number=1, *, new_cell_above=False):
        """Change a cell as Jupyter would, or add an untagged one above it."""
        content = json.loads(self.notebook(number).read_text())
        cells = content["cells"]
        index = cells.index(self.cell(role, number))
        typed = {"cell_type": "code", "source": source, "execution_count": 3, "outputs": []}
        if new_cell_above:
            cells.insert(index, typed | {"id": f"mine-{len(cells)}", "metadata": {}})
        else:
            cells[index] |= typed
        self.notebook(number).write_text(json.dumps(content, indent=1))

    def edit(self, name, old, new):
        text = (self / name).read_bytes().decode()
        assert old in text
        (self / name).write_bytes(text.replace(old, new).encode())

    def append(self, name, text):
        with open(self / name, "a") as file:
            file.write(text)
