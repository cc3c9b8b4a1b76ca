"""A trained network with its vocabulary, and their files. Torch is imported only to use them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from anchorkit.errors import InputError
from anchorkit.files import write_bytes
from anchorkit.model.config import ModelConfig
from anchorkit.model.files import MANIFEST, VOCABULARY, WEIGHTS, blaming
from anchorkit.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from anchorkit.model.transformer import Transformer


@dataclass(frozen=True)
class Route:
    """How the network translates into one language."""

    source_language: int
    target_language: int
    longest: int  # Tokens. It saw too few longer sources to be trusted with one.

    def __post_init__(self) -> None:
        if any(type(value) is not int for value in vars(self).values()):
            raise InputError("a route's values must be whole numbers")
        if self.longest not in range(1, ModelConfig.max_length + 1):
            raise InputError(f"longest must be 1 to {ModelConfig.max_length}")


@dataclass
class Network:
    model: "Transformer"
    vocabulary: Vocabulary
    routes: dict[str, Route]  # By target language.


def load_network(path: Path, config: ModelConfig, routes: dict[str, Route]) -> Network:
    import torch

    from anchorkit.model.transformer import Transformer

    with blaming(path / VOCABULARY):
        vocabulary = Vocabulary((path / VOCABULARY).read_bytes())
        if len(vocabulary) != config.vocab_size:
            raise InputError(f"it has {len(vocabulary)} pieces, not {config.vocab_size}")
    with blaming(path / WEIGHTS), torch.random.fork_rng(devices=[]):  # Spares a caller's seed.
        # A wrong size in the manifest must not take all the memory.
        rows = config.vocab_size + config.layers * (config.width + config.feed_forward)
        if rows * config.width > (path / WEIGHTS).stat().st_size:
            raise InputError(f"it is too small for the network that {MANIFEST} describes")
        model = Transformer(config).eval()
    load_weights(model, vocabulary, path / WEIGHTS)
    return Network(model, vocabulary, routes)


def save_weights(model: "Transformer", vocabulary: Vocabulary, path: Path) -> None:
    from safetensors.torch import save

    write_bytes(path, save(model.state_dict(), _stamp(vocabulary)))


def load_weights(model: "Transformer", vocabulary: Vocabulary, path: Path) -> None:
    from safetensors import safe_open

    weights = model.state_dict()
    with blaming(path):
        with safe_open(path, "pt") as file:
            shapes = {k: file.get_slice(k).get_shape() for k in file.keys()}  # noqa: SIM118
            if (file.metadata() or {}).get("vocabulary") not in (
                None,
                *_stamp(vocabulary).values(),
            ):
                raise InputError(f"it was trained with another {VOCABULARY}")
        if shapes != {name: list(tensor.shape) for name, tensor in weights.items()}:
            raise InputError(f"its tensors aren't those that {MANIFEST} describes")
        for name, tensor in weights.items():
            with safe_open(path, "pt") as file:  # Anew, so that one tensor at most is mapped.
                tensor.copy_(file.get_tensor(name))
            if not tensor.sum().isfinite():
                raise InputError(f"{name} holds values that aren't finite")


def _stamp(vocabulary: Vocabulary) -> dict[str, str]:
    """Two runs' vocabularies are often of one size, so shapes alone wouldn't show a mix-up."""
    return {"vocabulary": hashlib.sha256(vocabulary.serialised).hexdigest()}
