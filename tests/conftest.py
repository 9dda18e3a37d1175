import pytest
from hypothesis import settings

from benchmarks.data import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets; tests that ask for it skip where it is absent."""
    if not DATA.is_dir():
        pytest.skip("the real data sets are not here")
    return DATA
