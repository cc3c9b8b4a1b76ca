import pytest
import torch

from anchorkit.kernels.devices import fast_precision
from anchorkit.kernels.instruction_set import AVAILABLE, VARIABLE


@pytest.mark.parametrize("name", AVAILABLE)
def test_training_picks_bf16_only_where_it_is_native(monkeypatch, name):
    monkeypatch.setenv(VARIABLE, name)
    assert fast_precision(torch.device("cpu")) == ("bf16" if name == "avx512bf16" else "fp32")
