"""The forward order of the parts of common modules, by their usual names.

A layout lists steps. A step is a regular expression for a part's lower-case name, in which `#`
stands for a number. Expressions joined by spaces alternate by number: conv1, bn1, conv2, bn2.
Parts that match no step go where the layout has UNKNOWN.
"""

UNKNOWN = "..."

_ATTENTION = r"(self_?)?(attn|attention)|attn#"
_CROSS_ATTENTION = r"(cross|encoder|multihead)_?(attn|attention)"
_FEED_FORWARD = r"mlp|ffn?|feed_forward|intermediate|fc#|linear#|densereludense"
_LINEAR = r"(fc|linear|lin|dense|hidden|l)_?#"
_CONVOLUTION = r"conv(olution|[123]d)?(_?#)?"
_NORM = r"(bn|gn|ln|(batch|group|layer)?_?norm(alization)?)(_?#)?"
_HEAD = r"fc|linear|heads?|\w+_head|cls|classifier|logits|out(put)?|(embed|proj)_out|qa_outputs"

PARAMETERS = (
    r"in_proj_weight",
    r"in_proj_bias",
    r"(weight|kernel|w|scale|gamma)(_?#)? (bias|b|beta)(_?#)?",
    r"weight_g weight_v weight_orig weight_u weight_mask",
    r"weight_ih_l# weight_hh_l# bias_ih_l# bias_hh_l#",
    r"(running|moving)_mean",
    r"(running|moving)_var(iance)?",
    r"num_batches_tracked",
    UNKNOWN,
    r"out_proj",
)
CONVOLUTIONS = (f"{_CONVOLUTION} {_NORM}", r"se|layer", UNKNOWN, r"downsample|shortcut")
PREACTIVATED_CONVOLUTIONS = (f"{_NORM} {_CONVOLUTION}", *CONVOLUTIONS[1:])

WHOLE_MODEL = (
    r"shared|wte|(word|tok|token|text|input)_emb\w*|embed_(tokens|in)",
    r"patch_embed\w*|(conv_)?stem|embedder|conv_proj|feature_extractor",
    r"conv[01]? (bn|norm)[01]",
    r"mask_token (cls|class)_(token|embedding) (dist|reg|register)_tokens?",
    r"wpe|pos\w*_emb\w*|embed_positions",
    r"token_type_embeddings|emb(ed|edding|eddings)?",
    r"norm_pre|ln_pre|pre_layr?e?r?norm|layernorm_embedding|feature_projection",
    r"features|(blocks?|layers?|stages?|h|resblocks)(_?#)?|encoder|backbone|transformer|model"
    r"|body|trunk|\w*bert\w?|vit|resnet|convnext|swin|dinov#|gpt_neox",
    UNKNOWN,
    r"decoder",
    r"ln(_f|_post)?|(final_|fc_)?(layer_?)?norm",
    _LINEAR,
    r"pooler|pre_logits|pre_classifier",
    _HEAD,
)
PLAIN_CNN = (CONVOLUTIONS[0], UNKNOWN, _LINEAR, _HEAD)
EFFICIENTNET = (r"conv_stem", r"bn1", r"blocks", UNKNOWN, r"conv_head", r"bn2", r"classifier")
DENSENET = (r"conv0", r"norm0", r"denseblock# transition#", UNKNOWN, r"norm5")
SPEECH_ENCODER = (r"conv#", r"embed_positions", r"layers", UNKNOWN, r"layer_norm")
PRE_NORM_BLOCK = (
    r"(ln|norm|layer_?norm)_?1|layernorm_before|input_layernorm|attention_norm|layer_norm",
    _ATTENTION,
    r"ls1|layer_scale1|gamma_1",
    r"ln_cross_attn",
    _CROSS_ATTENTION,
    r"(ln|norm|layer_?norm)_?2|layernorm_after|post_attention_layernorm|ffn_norm",
    r"pre_feedforward_layernorm|encdecattention",
    UNKNOWN,
    _FEED_FORWARD,
    r"output",
    r"ls2|layer_scale2|gamma_2|post_feedforward_layernorm",
)
POST_NORM_BLOCK = (
    _ATTENTION,
    r"self_attn_layer_norm|sa_layer_norm",
    _CROSS_ATTENTION,
    r"encoder_attn_layer_norm",
    UNKNOWN,
    _FEED_FORWARD,
    r"(final|output)_layer_norm",
)
TORCH_ENCODER_LAYER = (r"self_attn", r"norm1", UNKNOWN, r"linear#", r"norm2")
TORCH_DECODER_LAYER = (
    *(r"self_attn", r"norm1", r"multihead_attn", r"norm2"),
    *(UNKNOWN, r"linear#", r"norm3"),
)
ATTENTION = (
    r"c_attn|(to_)?qkv(_proj)?|query_key_value|attention|self",
    r"(to_|w)?q(uery)?(_proj|_lin)?",
    r"(to_|w)?k(ey)?(_proj|_lin)?",
    r"(to_|w)?v(alue)?(_proj|_lin)?",
    r"q_norm k_norm rotary_emb",
    r"bias masked_bias relative_\w*bias\w* relative_position_index",
    UNKNOWN,
    r"(c_)?proj|(to_|w)?o(ut|utput)?(_proj|_lin)?|dense",
    r"layer_?norm",
)
FEED_FORWARD = (
    r"c_fc|gate_proj|wi(_#)?|dense_h_to_4h|intermediate_dense|conv_reduce",
    r"up_proj",
    UNKNOWN,
    r"c_proj|down_proj|wo|dense_4h_to_h|output_dense|conv_expand",
)
PERCEPTRON = (f"{_LINEAR} {_NORM}", UNKNOWN)
PATCH_EMBEDDING = (r"proj(ection)?", UNKNOWN, _NORM)
INVERTED_RESIDUAL = (r"conv_pw", r"bn1", r"conv_dw", r"bn2", r"se", UNKNOWN, r"conv_pwl", r"bn3")
CONVNEXT_BLOCK = (
    *(r"conv_dw|dwconv", r"(layer)?norm", UNKNOWN),
    *(r"mlp|pwconv#", r"gamma|layer_scale\w*"),
)
STAGE = (r"downsample|downsampling_layer", UNKNOWN, r"blocks|layers")

# The layout that knows most of a module's parts is used; of equals, the earliest.
LAYOUTS: tuple[tuple[str, ...], ...] = (
    PARAMETERS,
    CONVOLUTIONS,
    PERCEPTRON,
    WHOLE_MODEL,
    PLAIN_CNN,
    EFFICIENTNET,
    DENSENET,
    SPEECH_ENCODER,
    TORCH_ENCODER_LAYER,
    TORCH_DECODER_LAYER,
    PRE_NORM_BLOCK,
    POST_NORM_BLOCK,
    ATTENTION,
    FEED_FORWARD,
    PATCH_EMBEDDING,
    INVERTED_RESIDUAL,
    CONVNEXT_BLOCK,
    STAGE,
)
