import pytest
import torch

from anchorkit import ModelConfig, Transformer
from anchorkit.training.initialise import start_by_reading_neighbours


@pytest.mark.parametrize("preset", ["tiny", "base"])
def test_the_first_heads_look_at_the_neighbours(preset):
    torch.manual_seed(0)
    model = Transformer(ModelConfig.preset(preset, 100, layers=1))
    start_by_reading_neighbours(model)
    places, attention = torch.arange(200), model.encoder_layers(1)[0].self_attention
    x = attention.norm(model.embed(torch.randint(20, 100, (200,)), places, 1))
    queries, keys, _ = attention.query_key_value(x).view(200, 3, attention.heads, -1).unbind(1)
    looks_at = torch.einsum("qhd,khd->hqk", queries, keys).argmax(-1) - places
    for head, offset in enumerate((-1, 1, -2, 2)):
        assert (looks_at[head] == offset).float().mean() > 0.5
