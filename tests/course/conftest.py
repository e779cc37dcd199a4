import pytest

from tests.course.building import PROJECT, Course


@pytest.fixture
def course(sandbox):
    """A repository with a project in it, and no course yet."""
    return Course(sandbox, sandbox.repo(PROJECT))
