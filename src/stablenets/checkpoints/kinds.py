"""What a tensor is for, judged by its name and shape."""

import re

_BUFFER = re.compile(
    r"(running|moving)_\w+|num_batches_tracked|mean|var|(\w+_)?(mask|ids|index|inv_freq|cached)"
    r"|masked_bias|freqs(_\w+)?|weight_u|_extra_state"
)
_BIAS = re.compile(r"(\w+_)?bias(es)?(_\w+)?\d*|(\w+_)?(beta|b)(_?\d+)?|offset")
_SCALE = re.compile(r"weight|scale|(\w+_)?gamma(_?\d+)?|g|lambda_?\d*|layer_scale\w*")
_NORM_MODULE = re.compile(r"(\w*norm(alization)?|bn|gn|ln)(_?\d+|_f)?")
_EMBEDDING = re.compile(
    r"\w*emb(ed|edding|eddings)?(_tokens|_positions|_in)?(_?\d+)?|wte|wpe|shared|\w+_tokens?"
    r"|relative_attention_bias|relative_position_bias_table"
)
_GENERIC = re.compile(r"weight|kernel|w")


def name_parts(name: str) -> list[str]:
    """The modules that lead to a tensor, and its own name. Keras ends that with `:0`."""
    return re.split(r"[./]", name.removesuffix(":0"))


def kind_of(name: str, shape: tuple[int, ...]) -> str:
    """weight, bias, norm (a scale per channel), embedding, or buffer (not a parameter)."""
    module, leaf = ["", *name_parts(name.lower())][-2:]
    causal_mask = leaf == "bias" and len(shape) == 4 and shape[-1] == shape[-2] > 1
    if causal_mask or _BUFFER.fullmatch(leaf):
        return "buffer"
    table = len(shape) < 4 and _GENERIC.fullmatch(leaf) and _EMBEDDING.fullmatch(module)
    if _EMBEDDING.fullmatch(leaf) or (table and len(shape) > 1):
        return "embedding"
    if _BIAS.fullmatch(leaf):
        return "bias"
    per_channel = len(shape) <= 1 or _NORM_MODULE.fullmatch(module) or leaf != "weight"
    if leaf == "weight_g" or (per_channel and _SCALE.fullmatch(leaf)):
        return "norm"
    return "weight"
