import pytest
from threadpoolctl import threadpool_limits

from eigenwalk.methods.spectral.solver import companion
from eigenwalk.methods.spectral.solver import symmetric as solver


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(params=["dense", "sparse"])
def either_path(request, monkeypatch):
    """Runs a test as it is, and again with every matrix that has room for a block sent to the iterative solvers."""
    if request.param == "sparse":
        monkeypatch.setattr(solver, "is_small", lambda size, count: size < 1.25 * count + 25)
        monkeypatch.setattr(companion, "DENSE_UP_TO", 0)
