"""Starts a network off with what plain counting can tell about the texts."""

import numpy as np
import torch
from torch import Tensor

from anchorkit.embeddings import ppmi_embeddings
from anchorkit.embeddings.skip_gram import skip_gram_embeddings
from anchorkit.model.layers import CrossAttention
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import END, PAD
from anchorkit.training.texts import Text

_TOKENS_PER_TEXT = {"cpu": 500_000, "cuda": 4_000_000}
_OTHER_BRANCHES = 0.3  # Small enough at first that tokens and positions show through.
_NEIGHBOURS, _NEIGHBOUR_GAIN = (-1, 1, -2, 2), 2.2
_NEIGHBOUR_WAVES = [n / 64 for n in (0, 2, 4, 7, 11, 16, 22, 30)]  # From the shortest, at 0, to 1.


@torch.no_grad()
def initialise(
    model: Transformer, texts: list[Text], embeddings: str | np.ndarray, head_start: bool
) -> None:
    """Embeddings from co-occurrence, and each language's output bias from its pieces' frequency.

    Anchored text puts the two languages' pieces in shared contexts, so their embeddings align.
    `embeddings` is "ppmi", "skip-gram", or a vector of any width for each piece.
    """
    size, width = model.embedding.shape
    most = _TOKENS_PER_TEXT[model.device.type]
    batches = [text.batch(text.sample(most)) for text in texts]
    if isinstance(embeddings, str):
        learn = {"ppmi": ppmi_embeddings, "skip-gram": skip_gram_embeddings}[embeddings]
        vectors = learn(batches, size, width)
    else:
        vectors = _resized(torch.from_numpy(embeddings).to(model.device), width)
    model.embedding.copy_(torch.where(vectors.any(1, keepdim=True), vectors, model.embedding))
    if head_start:
        _start_by_copying(model)
    for text, batch in zip(texts, batches, strict=True):
        counts = batch.flatten().bincount(minlength=size).float()
        counts[PAD], counts[END] = 0, len(batch)
        frequency = (counts + 0.1).log()
        model.output_bias[text.language] = frequency - frequency.mean()


@torch.no_grad()
def start_by_reading_neighbours(model: Transformer) -> None:
    """Point the encoder's first heads at the tokens on either side.

    A masked language model learns little until it has found them, and from random weights a short
    run hardly does.
    """
    width, head_size = model.config.width, model.config.head_size
    waves = (torch.tensor(_NEIGHBOUR_WAVES, device=model.device) * width / 2).long()
    columns = torch.cat([waves, waves + width // 2])  # Their sines, and their cosines.
    for embedding in (model.embedding, model.language_embedding):
        if embedding is not None:
            embedding[:, columns] = 0  # So that these dimensions hold the position alone.
    gain = _NEIGHBOUR_GAIN * head_size**0.25
    for head, offset in enumerate(_NEIGHBOURS):
        # Turning each wave by its step from one position to the next moves a position along.
        sin, cos = model.sinusoids[abs(offset), columns].chunk(2)
        sin, cos = sin.diag() * (1 if offset > 0 else -1), cos.diag()
        move = torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)])
        for language in range(model.config.languages):
            weight = model.encoder_layers(language)[0].self_attention.query_key_value.weight
            queries, keys, _ = weight.view(3, -1, head_size, width)[:, head, : len(columns)]
            queries.zero_()[:, columns] = gain * move
            keys.zero_()[:, columns] = gain * torch.eye(len(columns), device=model.device)


@torch.no_grad()
def start_decoder_from_encoder(model: Transformer) -> None:
    """As XLM does. Cross-attention has no counterpart, and stays as it is."""
    for language in range(model.config.languages):
        layers = zip(model.encoder_layers(language), model.decoder_layers(language), strict=True)
        for encoder, decoder in layers:
            decoder.load_state_dict(encoder.state_dict(), strict=False)
    model.decoder_norm.load_state_dict(model.encoder_norm.state_dict())


def _resized(vectors: Tensor, width: int) -> Tensor:
    """Keep the strongest directions that fit, and spread them over all dimensions."""
    strongest = torch.linalg.svd(vectors, full_matrices=False).Vh[:width]
    rotation = torch.linalg.qr(torch.randn(width, width, device=vectors.device)).Q
    return torch.nn.functional.normalize(vectors @ strongest.T @ rotation[: len(strongest)])


def _start_by_copying(model: Transformer) -> None:
    """Make cross-attention look at the source's same position, and pass on what it finds there.

    Anchored text is already half translated, so a copier is a fair first translator. From random
    weights, learning to copy takes about a thousand updates, which a short run doesn't have.
    """
    for name, parameter in model.named_parameters():
        if name.endswith("output.weight"):
            parameter.mul_(_OTHER_BRANCHES)
    width = model.config.width
    for module in model.modules():
        if isinstance(module, CrossAttention):
            match, carry = torch.linalg.qr(torch.randn(2, width, width, device=model.device)).Q
            module.query.weight.copy_(match)
            module.key_value.weight.copy_(torch.cat([match, carry]))
            module.output.weight.copy_(carry.T)
