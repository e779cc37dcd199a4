import pytest

from tests.record.support import Record


@pytest.fixture
def record(sandbox):
    return Record(sandbox)
