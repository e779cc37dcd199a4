import pytest

from tests.report.history import History
from tests.support.browser import browser, chromium

__all__ = ["browser", "chromium"]


@pytest.fixture
def history(sandbox, monkeypatch):
    return History(sandbox, monkeypatch.setenv)
