import shutil

import pytest


@pytest.fixture(scope="package")
def shared_cache(tmp_path_factory):
    """Uninstall deletes the unpacked libraries, so these tests keep out of everybody else's."""
    folder = tmp_path_factory.mktemp("cache")
    yield folder
    shutil.rmtree(folder)
