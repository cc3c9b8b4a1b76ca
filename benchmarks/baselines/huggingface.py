"""Our weights in a transformers model. Pegasus has the same pre-norm architecture."""

import torch
from torch import Tensor
from transformers import GenerationConfig, PegasusConfig, PegasusForConditionalGeneration

from anchorkit import Transformer
from anchorkit.kernels.tokens import trim
from anchorkit.symbols import END, FIRST_START, PAD


@torch.no_grad()
def to_transformers(
    model: Transformer, source_language: int = 0, target_language: int = 1
) -> PegasusForConditionalGeneration:
    """A trainable copy of one direction of the model, on its device and in its mode."""
    config = model.config
    stacks = {
        f"{side}_{name}": value
        for side in ("encoder", "decoder")
        for name, value in (
            ("layers", config.layers),
            ("ffn_dim", config.feed_forward),
            ("attention_heads", config.heads),
        )
    }
    symbols = {
        "pad_token_id": PAD,
        "eos_token_id": END,
        "decoder_start_token_id": FIRST_START + target_language,
    }
    peer = PegasusForConditionalGeneration(
        PegasusConfig(
            vocab_size=config.vocab_size,
            d_model=config.width,
            max_position_embeddings=config.max_length + 1,
            activation_function=config.activation,
            dropout=config.dropout,
            scale_embedding=True,
            forced_eos_token_id=None,
            **stacks,
            **symbols,
        )
    )
    peer.generation_config = GenerationConfig(do_sample=False, num_beams=1, **symbols)
    peer.model.shared.weight.copy_(model.embedding)
    peer.final_logits_bias.copy_(model.output_bias[target_language])
    for stack, language, layers, norm in (
        (peer.model.encoder, source_language, model.encoder_layers, model.encoder_norm),
        (peer.model.decoder, target_language, model.decoder_layers, model.decoder_norm),
    ):
        shift = 0 if model.language_embedding is None else model.language_embedding[language]
        stack.embed_positions.weight.copy_(model.sinusoids + shift)
        _split(norm, stack.layer_norm)
        for ours, theirs in zip(layers(language), stack.layers, strict=True):
            _copy_layer(ours, theirs)
    return peer.to(model.device).train(model.training)


def close(tokens: Tensor) -> Tensor:
    """Our padded tokens with END after each sentence, as the peer's inputs and labels have it."""
    ends = (tokens != PAD).sum(1, keepdim=True)
    return torch.nn.functional.pad(tokens, (0, 1), value=PAD).scatter(1, ends, END)


@torch.no_grad()
def generate(
    peer: PegasusForConditionalGeneration, source: Tensor, min_length: int, max_length: int
) -> Tensor:
    """Greedy decoding, from and to our token tensors."""
    source = close(source.to(peer.device))
    bias, training = peer.final_logits_bias, peer.training
    # A ban in the bias costs the peer nothing, where `suppress_tokens` costs a pass each step.
    peer.final_logits_bias = bias.clone()
    peer.final_logits_bias[:, :END] = -torch.inf
    try:
        output = peer.eval().generate(
            input_ids=source,
            attention_mask=(source != PAD).long(),
            min_new_tokens=min_length,
            max_new_tokens=max_length,
        )[:, 1:]
    finally:
        peer.train(training).final_logits_bias = bias
    return trim(output.masked_fill(output == END, PAD))


def _copy_layer(ours: torch.nn.Module, theirs: torch.nn.Module) -> None:
    own, feed_forward, attention = ours.self_attention, ours.feed_forward, theirs.self_attn
    _split(own.norm, theirs.self_attn_layer_norm)
    _split(own.query_key_value, attention.q_proj, attention.k_proj, attention.v_proj)
    _split(own.output, attention.out_proj)
    if hasattr(ours, "cross_attention"):
        cross, attention = ours.cross_attention, theirs.encoder_attn
        _split(cross.norm, theirs.encoder_attn_layer_norm)
        _split(cross.query, attention.q_proj)
        _split(cross.key_value, attention.k_proj, attention.v_proj)
        _split(cross.output, attention.out_proj)
    _split(feed_forward.norm, theirs.final_layer_norm)
    _split(feed_forward.expand, theirs.fc1)
    _split(feed_forward.output, theirs.fc2)


def _split(whole: torch.nn.Module, *parts: torch.nn.Module) -> None:
    """Deal a layer's weight and bias out to `parts` in equal shares."""
    for name in ("weight", "bias"):
        for part, share in zip(parts, getattr(whole, name).chunk(len(parts)), strict=True):
            getattr(part, name).copy_(share)
