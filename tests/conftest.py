import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return ROOT


@pytest.fixture(scope="session")
def programs():
    """The folder of the C++ programs that `make test` builds."""
    return ROOT / os.environ.get("PHOTONIC_BUILD", "build") / "bin"


@pytest.fixture(scope="session")
def data():
    """The folder of real traces that belong to others and so are not in the repository."""
    folder = Path(os.environ.get("PHOTONIC_DATA", ROOT / "no-data")).resolve()
    if not folder.is_dir():
        pytest.skip("PHOTONIC_DATA does not name the folder of third-party traces")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["PHOTONIC_CACHE"] = str(tmp_path_factory.mktemp("cache"))
