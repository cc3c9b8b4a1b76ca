import pytest
import torch

from anchorkit.kernels.instruction_set import AVAILABLE, VARIABLE


@pytest.fixture(autouse=True)
def several_threads():
    """Even under OMP_NUM_THREADS=1, since the kernels divide their work."""
    before = torch.get_num_threads()
    torch.set_num_threads(max(before, 2))
    yield
    torch.set_num_threads(before)


@pytest.fixture(params=AVAILABLE)
def instruction_set(request, monkeypatch):
    monkeypatch.setenv(VARIABLE, request.param)
