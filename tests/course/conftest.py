import shutil

import pytest

from tests.course.building import PROJECT, Course
from tests.support import FIXTURES


@pytest.fixture
def course(sandbox):
    """A repository with a project in it, and no course yet."""
    return Course(sandbox, sandbox.repo(PROJECT))


@pytest.fixture
def finished(course):
    """A clone of a proven course with one exercise, in the first version of every format."""
    shutil.copytree(FIXTURES / "formats/course-v1", course.folder)
    return course
