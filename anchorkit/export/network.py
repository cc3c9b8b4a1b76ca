"""Writes a Transformer's weights in CTranslate2's format."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchorkit.errors import InputError
from anchorkit.files import filling
from anchorkit.symbols import END, FIRST_START, UNKNOWN
from anchorkit.text.lines import PathLike

if TYPE_CHECKING:
    import numpy as np
    from torch import Tensor, nn

    from anchorkit.model.transformer import Transformer

QUANTIZATIONS = ("float32", "float16", "bfloat16", "int8")
_BANNED = -3e4  # Finite even in float16, so that no search computes inf - inf.


def to_ctranslate2(
    model: Transformer,
    source_language: int,
    target_language: int,
    folder: PathLike,
    quantization: str = "float32",
    names: Sequence[str] | None = None,
) -> None:
    """Write one direction of the model into a new or empty folder, for `ctranslate2.Translator`.

    CTranslate2 takes and gives tokens as strings: `names`, or by default each id in decimal.
    As with our decoders, the start and end symbols are in neither input nor output.
    """
    config = model.config
    names = [str(n) for n in range(config.vocab_size)] if names is None else list(names)
    config.check_languages(source_language, target_language)
    check_quantization(quantization)
    if not len(names) == len(set(names)) == config.vocab_size:
        raise InputError(f"Give {config.vocab_size} different names, one for each id.")

    spec = _make_spec(model, source_language, target_language)
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    spec.config.unk_token, spec.config.eos_token = names[UNKNOWN], names[END]
    spec.config.bos_token = spec.config.decoder_start_token = names[FIRST_START + target_language]
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = model.encoder_norm.eps
    spec.validate()
    spec.optimize(quantization)
    with filling(Path(folder)) as draft:
        spec.save(str(draft))


def check_quantization(name: str) -> None:
    if name not in QUANTIZATIONS:
        raise InputError(f"Choose a quantization from {', '.join(QUANTIZATIONS)}, not {name!r}.")


def import_ctranslate2() -> Any:
    try:
        import ctranslate2
    except ImportError:
        raise InputError("An export needs CTranslate2: pip install ctranslate2") from None
    return ctranslate2


def _make_spec(model: Transformer, source_language: int, target_language: int) -> Any:
    specs, config = import_ctranslate2().specs, model.config
    activation = specs.Activation[config.activation.upper()]
    spec = specs.TransformerSpec.from_config(config.layers, config.heads, activation=activation)
    encoder, decoder = spec.encoder, spec.decoder
    for tied in (encoder.embeddings[0], decoder.embeddings, decoder.projection):
        tied.weight = _array(model.embedding)  # The file holds equal arrays once.
    decoder.projection.bias = _array(model.output_bias[target_language]).clip(min=_BANNED)
    decoder.projection.bias[:END] = _BANNED
    for stack, language, layers, norm in (
        (encoder, source_language, model.encoder_layers(source_language), model.encoder_norm),
        (decoder, target_language, model.decoder_layers(target_language), model.decoder_norm),
    ):
        # The language's embedding is added at every position, so it joins that table.
        shift = 0 if model.language_embedding is None else model.language_embedding[language]
        stack.position_encodings.encodings = _array(model.sinusoids + shift)
        stack.layer_norm.gamma, stack.layer_norm.beta = _array(norm.weight), _array(norm.bias)
        for layer_spec, layer in zip(stack.layer, layers, strict=True):
            _set_layer(layer_spec, layer)
    return spec


def _set_layer(spec: Any, layer: Any) -> None:
    own, feed_forward = layer.self_attention, layer.feed_forward
    _set_block(
        spec.self_attention, spec.self_attention.linear, own.norm, own.query_key_value, own.output
    )
    if hasattr(layer, "cross_attention"):
        cross = layer.cross_attention
        _set_block(
            spec.attention,
            spec.attention.linear,
            cross.norm,
            cross.query,
            cross.key_value,
            cross.output,
        )
    linears = spec.ffn.linear_0, spec.ffn.linear_1
    _set_block(spec.ffn, linears, feed_forward.norm, feed_forward.expand, feed_forward.output)


def _set_block(
    spec: Any, linear_specs: Sequence[Any], norm: nn.LayerNorm, *linears: nn.Linear
) -> None:
    spec.layer_norm.gamma, spec.layer_norm.beta = _array(norm.weight), _array(norm.bias)
    for linear_spec, linear in zip(linear_specs, linears, strict=True):
        linear_spec.weight, linear_spec.bias = _array(linear.weight), _array(linear.bias)


def _array(tensor: Tensor) -> np.ndarray:
    """A copy, since CTranslate2 quantises in place."""
    return tensor.detach().float().cpu().numpy().copy()
