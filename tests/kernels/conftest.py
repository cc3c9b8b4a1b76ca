import pytest

from anchorkit.kernels.instruction_set import AVAILABLE, VARIABLE


@pytest.fixture(params=AVAILABLE)
def instruction_set(request, monkeypatch):
    monkeypatch.setenv(VARIABLE, request.param)
