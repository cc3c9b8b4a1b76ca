"""Sets up and runs anchored training.

One network holds both of the paper's views. Its languages 0 and 1 are the two plain texts, and 2
and 3 are the same texts anchored.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from anchorkit.decoding.greedy import GreedyDecoder
from anchorkit.decoding.text import TextDecoder
from anchorkit.evaluation.criteria import DevBleu, FluentRoundTrip
from anchorkit.kernels.anchor import Anchorer, DeviceCorpus
from anchorkit.kernels.anchor_native import anchoring_device
from anchorkit.kernels.devices import fast_precision
from anchorkit.model.config import ModelConfig
from anchorkit.model.folder import ModelFolder, Network, Route
from anchorkit.model.transformer import Transformer
from anchorkit.pipeline.checkpoints import Checkpoints
from anchorkit.pipeline.corpora import choose_held_out, store_text, usual_longest
from anchorkit.pipeline.inputs import Inputs
from anchorkit.text.vocabulary import Vocabulary
from anchorkit.training import loop
from anchorkit.training.initialise import initialise
from anchorkit.training.objectives import anchored_training
from anchorkit.training.recipe import choose_recipe
from anchorkit.training.schedule import Schedule
from anchorkit.training.texts import Text
from anchorkit.training.updater import Updater
from anchorkit.translator import Translator

_CLOSING_SECONDS = 2.5  # To load the result, and for the process to start and end.


@dataclass(frozen=True)
class Options:
    preset: str | None
    minutes: float | None
    deadline: float | None  # On time.monotonic's clock.
    steps: int | None
    seed: int
    device: torch.device


def train_anchored(
    inputs: Inputs, options: Options, out: Path, scratch: Path, say: Callable[[str], None]
) -> None:
    torch.manual_seed(options.seed)
    device, surveys = options.device, inputs.surveys
    first, second = surveys
    words = surveys[first].words + surveys[second].words
    recipe = choose_recipe(words, device.type == "cuda", options.minutes, options.preset)
    held_out = {code: choose_held_out(inputs.paths[code], surveys[code]) for code in surveys}

    vocabulary = Vocabulary.learn(surveys[first].forms + surveys[second].forms, recipe.pieces)
    anchorers = {to: Anchorer(lexicon, vocabulary) for to, lexicon in inputs.lexicons.items()}
    no_anchors = Anchorer({}, vocabulary)
    plain, anchored, routes = {}, {}, {}
    for n, (code, other) in enumerate([(first, second), (second, first)]):
        excluded = [] if inputs.dev else held_out[code]
        stored = store_text(inputs.paths[code], surveys[code], excluded, vocabulary, scratch / code)
        corpus = DeviceCorpus.of(stored, anchoring_device(device))
        plain[code] = Text(n, corpus, no_anchors, device)
        anchored[code] = Text(2 + n, corpus, anchorers[other], device)
        routes[other] = Route(2 + n, 1 - n, usual_longest(stored))
    views = [(anchored[first], plain[second]), (anchored[second], plain[first])]

    config = ModelConfig.preset(recipe.preset, len(vocabulary), languages=4, dropout=recipe.dropout)
    model, precision = Transformer(config).to(device), fast_precision(device)
    initialise(model, [*plain.values(), *anchored.values()])
    say(
        f"Network: {recipe.preset}, {sum(p.numel() for p in model.parameters()):,} parameters, "
        f"{len(vocabulary):,} pieces, on {device} in {precision}"
    )
    if anchoring_device(device) != device:
        say("Anchoring runs on the CPU: its CUDA kernel needs nvcc to build, and Ampere to run.")

    decoder = GreedyDecoder(model, precision)
    network = Network(model, vocabulary, routes)
    folder = ModelFolder("at", inputs.lexicons, network, {"recipe": asdict(recipe)})
    translator = Translator(folder, TextDecoder(network, inputs.lexicons, decoder, anchorers))
    samples = {code: survey.sample for code, survey in surveys.items()}
    criterion = DevBleu(inputs.dev) if inputs.dev else FluentRoundTrip(held_out, samples)

    updater = Updater(model, precision, recipe.smoothing)
    deadline = options.deadline and options.deadline - _CLOSING_SECONDS
    schedule = Schedule(recipe.peak_rate, recipe.warmup, recipe.interval, options.steps, deadline)
    objectives = anchored_training(views, decoder, recipe.noise)
    with Checkpoints(translator, criterion, schedule, updater, out, say) as checkpoints:
        batching = recipe.batch_tokens, recipe.batches_per_round
        loop.run(objectives, updater, schedule, *batching, checkpoints.validate, checkpoints.tick)
