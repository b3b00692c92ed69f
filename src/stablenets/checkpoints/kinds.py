"""What a tensor is for, judged by its name and shape."""

import re
from collections.abc import Mapping

_BUFFER = re.compile(
    r"(running|moving)_\w+|num_(batches_tracked|updates)|n_averaged|_extra_state"
    r"|(\w+_)?(mean|var|std|mask|ids|idx|index|indices|inv_freq|cached?|cos|sin|grid|window)"
    r"|masked_bias|tril|triu|causal|pe|freqs(_\w+)?|relative_coords_table|anchors|fb|mel_\w+"
    r"|betas|sigmas|timesteps|\w*alphas(_\w+)?|posterior_\w+"  # the schedule of a diffusion
    r"|weight_u|_u|_v"  # spectral norm's singular vectors
    r"|(weight|input|output|kv?|v)_(global_)?scale(_inv|_2)?|scale_(weight|input)|scales|scb"
    r"|(\w+_)?(zero_point|absmax|quant_map)|qzeros|weight_(format|shape)|bitsandbytes_\w+"
)
_BIAS = re.compile(r"(\w+_)?bias(es)?(_\w+)?\d*|(\w+_)?(beta|b)(_?\d+)?|offset")
_SCALE = re.compile(r"weight|scale|(\w+_)?gamma(_?\d+)?|g|lambda_?\d*|layer_scale\w*")
_NORM_MODULE = re.compile(r"(\w*norm(alization)?|bn|gn|ln)(_?\d+|_f)?")
_EMBEDDING = re.compile(
    r"\w*emb(ed|edding|eddings)?(_tokens|_positions|_in)?(_?\d+)?|wte|wpe|shared|\w+_tokens?"
    r"|relative_attention_bias|relative_position_bias_table|pos(ition|itional)?_(enc\w*|table)"
)
_GENERIC = re.compile(r"weight|kernel|w")
_ATTENTION = re.compile(r"attn|attention|(^|\.)(mha|to_[qkv]|(q|k|v|o|qkv|in)_proj)")
_MLP = re.compile(
    r"mlp|ffn|feed_?forward|densereludense|intermediate|(^|\.)(ff|fc\d|linear\d|output\.dense)\."
)
MOST_TAPS = 32  # along one axis of a filter


def name_parts(name: str) -> list[str]:
    """The modules that lead to a tensor, and its own name. Keras ends that with `:0`."""
    return re.split(r"[./]", name.removesuffix(":0"))


def long_axes(shape: tuple[int, ...]) -> int:
    return sum(length > 1 for length in shape)


def is_stack(shape: tuple[int, ...]) -> bool:
    """Whether a tensor holds several matrices, such as the experts of a layer, and not filters."""
    return len(shape) == 3 and min(shape[1:]) > 4 * MOST_TAPS


def kind_of(name: str, shape: tuple[int, ...]) -> str:
    """weight, bias, norm (a scale per channel), embedding, vector, or buffer (not a parameter)."""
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
    named = _GENERIC.fullmatch(leaf) and len(shape) > 1
    return "weight" if named or long_axes(shape) > 1 else "vector"


def roles_of(weights: Mapping[str, tuple[int, ...]]) -> dict[str, str]:
    """attention, mlp (the rest of a transformer's block), convolution or dense, for each weight."""
    paths = {name: ".".join(name_parts(name.lower())) for name in weights}
    transformer = any(map(_ATTENTION.search, paths.values()))
    roles = {}
    for name, shape in weights.items():
        # The innermost name decides, but for BERT's `attention.output.dense`.
        attention = [found.start() for found in _ATTENTION.finditer(paths[name])]
        mlp = transformer and _MLP.search(paths[name], attention[-1] if attention else 0)
        if mlp and not (attention and "output" in mlp[0]):
            roles[name] = "mlp"
        elif attention:
            roles[name] = "attention"
        else:
            roles[name] = "convolution" if len(shape) > 2 and not is_stack(shape) else "dense"
    return roles
