"""The model folder: all that translation needs, and no pickle. docs/formats.md describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.errors import InputError
from anchorkit.files import replacing
from anchorkit.model.config import ModelConfig
from anchorkit.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from anchorkit.model.transformer import Transformer

FORMAT = 1
MANIFEST, WEIGHTS, VOCABULARY = "model.json", "weights.safetensors", "vocabulary.model"


@dataclass(frozen=True)
class Route:
    """How the network translates into one language."""

    source_language: int
    target_language: int
    longest: int  # Tokens. It saw too few longer sources to be trusted with one.

    def __post_init__(self) -> None:
        if self.longest not in range(1, ModelConfig.max_length + 1):
            raise InputError(f"longest must be 1 to {ModelConfig.max_length}")


@dataclass
class Network:
    model: "Transformer"
    vocabulary: Vocabulary
    routes: dict[str, Route]  # By target language.


@dataclass
class ModelFolder:
    method: str
    lexicons: dict[str, Lexicon]  # By target language.
    network: Network | None = None
    training: dict[str, Any] = field(default_factory=dict)  # For people to read.

    def save(self, path: Path) -> None:
        """Each file is replaced whole. The manifest comes last, and makes the folder a model."""
        for language, lexicon in self.lexicons.items():
            _write(path / _lexicon_name(language), _json(lexicon.anchors))
        if self.network:
            _write(path / VOCABULARY, self.network.vocabulary.serialised)
        self.save_progress(path)

    def save_progress(self, path: Path) -> None:
        """Write only what training changes."""
        manifest = {"format": FORMAT, "method": self.method, "languages": list(self.lexicons)}
        if self.network:
            from safetensors.torch import save

            _write(path / WEIGHTS, save(self.network.model.state_dict()))
            routes = {language: asdict(route) for language, route in self.network.routes.items()}
            manifest["network"] = {"config": asdict(self.network.model.config), "routes": routes}
        _write(path / MANIFEST, _json({**manifest, "training": self.training}, indent=2))

    @classmethod
    def load(cls, path: Path) -> "ModelFolder":
        if not (path / MANIFEST).is_file():
            raise InputError(f"{path}: there is no {MANIFEST}. Give a folder that `train` wrote.")
        with _blaming(path / MANIFEST):
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format"] != FORMAT:
                raise InputError(
                    f"its format is {manifest['format']}, which needs a later anchorkit"
                )
            folder = cls(manifest["method"], {}, training=manifest["training"])
            first, second = manifest["languages"]
            if described := manifest.get("network"):
                config = ModelConfig(**described["config"])
                routes = {to: Route(**described["routes"][to]) for to in (first, second)}
        for language in (first, second):
            with _blaming(file := path / _lexicon_name(language)):
                anchors = {key: (a, b) for key, (a, b) in json.loads(file.read_bytes()).items()}
            folder.lexicons[language] = Lexicon(anchors)
        if described:
            folder.network = _load_network(path, config, routes)
        return folder


def _load_network(path: Path, config: ModelConfig, routes: dict[str, Route]) -> Network:
    with _blaming(path / VOCABULARY):
        vocabulary = Vocabulary((path / VOCABULARY).read_bytes())
        if len(vocabulary) != config.vocab_size:
            raise InputError(f"it has {len(vocabulary)} pieces, not {config.vocab_size}")
    with _blaming(path / WEIGHTS):
        return Network(_load_model(path / WEIGHTS, config), vocabulary, routes)


def _load_model(path: Path, config: ModelConfig) -> "Transformer":
    import torch
    from safetensors import safe_open

    from anchorkit.model.transformer import Transformer

    with torch.random.fork_rng(devices=[]):  # Loading must not disturb a caller's seed.
        model = Transformer(config).eval()
    weights = model.state_dict()
    with safe_open(path, "pt") as file:
        shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118
    if shapes != {name: list(tensor.shape) for name, tensor in weights.items()}:
        raise InputError(f"its tensors aren't those that {MANIFEST} describes")
    for name, tensor in weights.items():
        with safe_open(path, "pt") as file:  # Anew each time, so that one tensor at most is mapped.
            tensor.copy_(file.get_tensor(name))
    return model


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Each of the parsers has its own kinds.
        raise InputError(f"{path}: can't use it ({error}). Copy the whole folder again.") from None


def _lexicon_name(language: str) -> str:
    return f"anchors.{language}.json"


def _json(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=indent).encode()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)
