import pytest

from orangecontrib.roughsets.core.exact.relations import start

SHIPPED = start.SMALL_CELLS


@pytest.fixture(autouse=True)
def kernels(monkeypatch):
    """The literal twin can follow only small tables, which would never reach the kernels."""
    monkeypatch.setattr(start, "SMALL_CELLS", 0)


@pytest.fixture
def as_shipped(kernels, monkeypatch):
    """Small tables go to the pairwise engine."""
    monkeypatch.setattr(start, "SMALL_CELLS", SHIPPED)


@pytest.fixture(params=["kernels", "as_shipped"])
def either_engine(request):
    request.getfixturevalue(request.param)
