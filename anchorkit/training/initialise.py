"""Starts a network off with what plain counting can tell about the texts."""

import numpy as np
import torch
from torch import Tensor

from anchorkit.embeddings import ppmi_embeddings
from anchorkit.model.layers import CrossAttention
from anchorkit.model.transformer import Transformer
from anchorkit.symbols import END, PAD
from anchorkit.training.skip_gram import skip_gram_embeddings
from anchorkit.training.texts import Text

_TOKENS_PER_TEXT = {"cpu": 500_000, "cuda": 4_000_000}
_OTHER_BRANCHES = 0.3  # Small enough at first that tokens and positions show through.


@torch.no_grad()
def initialise(
    model: Transformer, texts: list[Text], embeddings: str | np.ndarray, start_by_copying: bool
) -> None:
    """Embeddings from co-occurrence, and each language's output bias from its pieces' frequency.

    Anchored text puts the two languages' pieces in shared contexts, so their embeddings align.
    `embeddings` is "ppmi", "skip-gram", or a vector of any width for each piece.
    """
    size, width = model.embedding.shape
    most = _TOKENS_PER_TEXT[model.device.type]
    batches = [text.batch(text.draw(min(most, len(text.corpus.tokens)))) for text in texts]
    if isinstance(embeddings, str):
        learn = {"ppmi": ppmi_embeddings, "skip-gram": skip_gram_embeddings}[embeddings]
        vectors = learn(batches, size, width)
    else:
        vectors = _resized(torch.from_numpy(embeddings).to(model.device), width)
    model.embedding.copy_(torch.where(vectors.any(1, keepdim=True), vectors, model.embedding))
    if start_by_copying:
        _start_by_copying(model)
    for text, batch in zip(texts, batches, strict=True):
        counts = batch.flatten().bincount(minlength=size).float()
        counts[PAD], counts[END] = 0, len(batch)
        frequency = (counts + 0.1).log()
        model.output_bias[text.language] = frequency - frequency.mean()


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
