"""The model folder: all that translation needs, and no pickle. docs/formats.md describes it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchorkit.collector import no_collection
from anchorkit.dictionary.lexicon import Lexicon
from anchorkit.dictionary.trained import TrainedPairs
from anchorkit.errors import InputError
from anchorkit.files import write_bytes, write_json
from anchorkit.model.choice import Choice
from anchorkit.model.config import ModelConfig
from anchorkit.text.languages import checked_code
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.text.words import fold, split_words

if TYPE_CHECKING:
    from anchorkit.model.transformer import Transformer
    from anchorkit.statistical.translation.system import StatisticalSystem

# A folder has the lowest format that can hold it, so that an older anchorkit opens all that it can.
FORMAT, STATISTICAL_FORMAT, COMBINED_FORMAT = 1, 2, 3
MANIFEST, WEIGHTS, VOCABULARY = "model.json", "weights.safetensors", "vocabulary.model"
STATISTICAL, TABLES = "statistical.json", "statistical.safetensors"
PAIRS = "pairs.safetensors"
ENCODER = "pretrained.safetensors"  # The weights as pretraining left them, for other runs to reuse.
_OFTEN = 5  # Uses of a word.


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


@dataclass
class ModelFolder:
    method: str
    lexicons: dict[str, Lexicon]  # By target language.
    network: Network | None = None
    training: dict[str, Any] = field(default_factory=dict)  # For people to read.
    statistical: "StatisticalSystem | None" = None
    pairs: TrainedPairs | None = None  # Older folders lack them.
    # A folder with both systems has these two, by target language.
    choices: dict[str, Choice] = field(default_factory=dict)
    own_anchors: dict[str, Lexicon] = field(default_factory=dict)

    @property
    def anchors(self) -> dict[str, Lexicon]:
        """What the network's input is anchored with."""
        return self.own_anchors or self.lexicons

    def is_common(self, phrase: str, language: str) -> bool:
        """Whether the texts had all its words often enough for the model to learn them."""
        if self.statistical:
            known = self.statistical.directions[language].target
            return bool(
                (known.counts[known.encode(known.tokeniser.tokens(phrase))] >= _OFTEN).all()
            )
        if self.network:  # It keeps no counts, but only a common word gets a piece to itself.
            pieces = self.network.vocabulary.encode_phrases(split_words(fold(phrase)))
            return all(len(ids) == 1 for ids in pieces.values())
        return False

    def save(self, path: Path) -> None:
        """Each file is replaced whole. The manifest comes last, and makes the folder a model."""
        for language, lexicon in self.lexicons.items():
            write_json(path / _lexicon_name(language), lexicon.anchors)
        if self.statistical:
            _save_statistical(self.statistical, path)
        if self.pairs:
            _save_pairs(self.pairs, path / PAIRS)
        self.save_network(path)

    def save_network(self, path: Path) -> None:
        """Add the network to a folder that has all else already."""
        for language, lexicon in self.own_anchors.items():
            write_json(path / _anchors_name(language), lexicon.anchors)
        if self.network:
            write_bytes(path / VOCABULARY, self.network.vocabulary.serialised)
        self.save_progress(path)

    def save_progress(self, path: Path) -> None:
        """Write only what training changes."""
        manifest = {"format": FORMAT, "method": self.method, "languages": list(self.lexicons)}
        if self.statistical:
            manifest |= {"format": STATISTICAL_FORMAT, "statistical": True}
        if self.choices:
            choices = {language: asdict(choice) for language, choice in self.choices.items()}
            manifest |= {"format": COMBINED_FORMAT, "choices": choices}
        if self.network:
            save_weights(self.network.model, self.network.vocabulary, path / WEIGHTS)
            routes = {language: asdict(route) for language, route in self.network.routes.items()}
            manifest["network"] = {"config": asdict(self.network.model.config), "routes": routes}
        write_json(path / MANIFEST, {**manifest, "training": self.training}, indent=2)

    @classmethod
    def load(cls, path: Path, system: str | None = None) -> "ModelFolder":
        """Leave out what `system` doesn't use, or with "auto" what the folder's choices don't."""
        if not (path / MANIFEST).is_file():
            raise InputError(f"{path}: there is no {MANIFEST}. Give a folder that `train` wrote.")
        with blaming(path / MANIFEST):
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format"] not in (FORMAT, STATISTICAL_FORMAT, COMBINED_FORMAT):
                raise InputError(
                    f"its format is {manifest['format']}, which needs a later anchorkit"
                )
            folder = cls(manifest["method"], {}, training=manifest["training"])
            first, second = map(checked_code, manifest["languages"])
            if described := manifest.get("network"):
                config = ModelConfig(**described["config"])
                routes = {to: Route(**described["routes"][to]) for to in (first, second)}
                for route in routes.values():
                    config.check_languages(route.source_language, route.target_language)
            if chosen := manifest.get("choices"):
                if not (described and manifest["statistical"]):
                    raise InputError("it has choices, but not both systems")
                folder.choices = {to: Choice(**chosen[to]) for to in (first, second)}
        used = {c.system if system == "auto" else system for c in folder.choices.values()}
        for language in (first, second):
            folder.lexicons[language] = load_lexicon(path / _lexicon_name(language))
        if described and used != {"statistical"}:
            folder.network = _load_network(path, config, routes)
            folder.own_anchors = {
                to: load_lexicon(path / _anchors_name(to)) for to in folder.choices
            }
        if manifest.get("statistical") and system != "network":
            folder.statistical = _load_statistical(path, [first, second])
        if (path / PAIRS).exists():
            folder.pairs = _load_pairs(path / PAIRS)
        return folder


def _save_pairs(pairs: TrainedPairs, path: Path) -> None:
    from safetensors.numpy import save

    write_bytes(path, save({str(n): hashes for n, hashes in enumerate(pairs.files)}))


def _load_pairs(path: Path) -> TrainedPairs:
    from safetensors.numpy import load_file

    with blaming(path):
        files = [hashes for _, hashes in sorted(load_file(path).items())]
        if not all(hashes.dtype == "uint64" and hashes.ndim == 1 for hashes in files):
            raise InputError("it doesn't hold lists of hashes")
    return TrainedPairs(files)


def translation_files(path: Path) -> list[Path]:
    """Those that `load` reads, without the run's records and the user's own."""
    anchors = _lexicon_name("*"), _anchors_name("*")
    names = MANIFEST, *anchors, VOCABULARY, WEIGHTS, STATISTICAL, TABLES, PAIRS
    return [file for name in names for file in sorted(path.glob(name))]


@no_collection()
def load_lexicon(file: Path) -> Lexicon:
    with blaming(file):
        anchors = {key: (a, b) for key, (a, b) in json.loads(file.read_bytes()).items()}
        if not all(key and type(a) is type(b) is str for key, (a, b) in anchors.items()):
            raise InputError("an entry isn't a key with two texts")
    return Lexicon(anchors)


def _save_statistical(system: "StatisticalSystem", path: Path) -> None:
    from safetensors.numpy import save

    from anchorkit.statistical.translation.storage import pack

    described, arrays = pack(system)
    write_json(path / STATISTICAL, described)
    write_bytes(path / TABLES, save(arrays))


def _load_statistical(path: Path, languages: list[str]) -> "StatisticalSystem":
    from safetensors.numpy import load_file

    from anchorkit.statistical.translation.storage import unpack

    with blaming(path / STATISTICAL):
        described = json.loads((path / STATISTICAL).read_bytes())
    with blaming(path / TABLES):
        return unpack(described, load_file(path / TABLES), languages)


def _load_network(path: Path, config: ModelConfig, routes: dict[str, Route]) -> Network:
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


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Each of the parsers has its own kinds.
        raise InputError(f"{path}: can't use it ({error}). Copy the whole folder again.") from None


def _lexicon_name(language: str) -> str:
    return f"anchors.{language}.json"


def _anchors_name(language: str) -> str:
    return f"network-anchors.{language}.json"
