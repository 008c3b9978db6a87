import pytest
from wired import Wired


@pytest.fixture(params=["worker", "in-process"])
def wired(request, home):
    """The hook, in each of its two ways."""
    wired = Wired(home, resident=request.param == "worker")
    yield wired
    wired.close()


@pytest.fixture
def resident(home):
    wired = Wired(home)
    yield wired
    wired.close()
