import pytest
from hypothesis import given
from hypothesis import strategies as st

from stablenets.checkpoints.kinds import kind_of
from stablenets.checkpoints.ordering import check_patterns, forward_order

# Modules in the order in which each architecture applies them.
FORWARD = {
    "vgg": "features.0 features.2 features.10 pre_logits.fc1 pre_logits.fc2 head.fc",
    "torchvision vgg": "features.0 features.28 classifier.0 classifier.6",
    "lenet": "conv1 conv2 fc1 fc2 fc3",
    "resnet": """conv1 bn1 layer1.0.conv1 layer1.0.bn1 layer1.0.conv2 layer1.0.bn2
        layer1.0.downsample.0 layer1.0.downsample.1 layer1.2.conv1 layer1.10.conv1 layer2.0.conv1
        fc""",
    "densenet": """features.conv0 features.norm0 features.denseblock1 features.transition1
        features.denseblock2 features.norm5 classifier""",
    "gpt2": """wte wpe h.2.ln_1 h.2.attn.c_attn h.2.attn.c_proj h.2.ln_2 h.2.mlp.c_fc
        h.2.mlp.c_proj h.10.ln_1 ln_f""",
    "vit": """vit.embeddings.patch_embeddings.projection vit.embeddings.cls_token
        vit.embeddings.position_embeddings @layernorm_before @attention.attention.query
        @attention.attention.key @attention.attention.value @attention.output.dense @layernorm_after
        @intermediate.dense @output.dense vit.layernorm classifier""".replace(
        "@", "vit.encoder.layer.0."
    ),
    "timm vit": """patch_embed.proj cls_token pos_embed @norm1 @attn.qkv @attn.proj @norm2 @mlp.fc1
        @mlp.fc2 norm head""".replace("@", "blocks.0."),
    "bert": """embeddings.word_embeddings embeddings.position_embeddings embeddings.LayerNorm
        @attention.self.query @attention.self.key @attention.output.dense
        @attention.output.LayerNorm @intermediate.dense @output.dense @output.LayerNorm
        pooler.dense""".replace("@", "encoder.layer.0."),
    "llama": """model.embed_tokens @input_layernorm @self_attn.q_proj @self_attn.k_proj
        @self_attn.v_proj @self_attn.o_proj @post_attention_layernorm @mlp.gate_proj @mlp.up_proj
        @mlp.down_proj model.norm lm_head""".replace("@", "model.layers.0."),
    "t5": """shared @0.layer_norm @0.SelfAttention.q @0.SelfAttention.o @1.layer_norm
        @1.DenseReluDense.wi @1.DenseReluDense.wo encoder.final_layer_norm
        decoder.block.0.layer.1.layer_norm decoder.block.0.layer.1.EncDecAttention.q
        lm_head""".replace("@", "encoder.block.0.layer."),
    "efficientnet": """conv_stem bn1 @conv_pw @bn1 @conv_dw @bn2 @se.conv_reduce @se.conv_expand
        @conv_pwl @bn3 conv_head bn2 classifier""".replace("@", "blocks.1.0."),
    "convnext": """stem.0 stages.1.downsample.1 @conv_dw @norm @mlp.fc1 @mlp.fc2 head.norm
        head.fc""".replace("@", "stages.1.blocks.0."),
}


def shapes_of(modules):
    return {f"{module}.{leaf}": (4,) for module in modules.split() for leaf in ("weight", "bias")}


@pytest.mark.parametrize("architecture", FORWARD)
@given(random=st.randoms(use_true_random=True))
def test_known_architectures_in_any_stored_order(architecture, random):
    expected = list(shapes_of(FORWARD[architecture]))
    order = forward_order(dict.fromkeys(random.sample(expected, len(expected)), (4,)))
    assert list(order.items()) == [(name, "names") for name in expected]


def test_shapes_show_that_norms_come_before_their_convolutions():
    shapes = {"conv1": (8, 3, 3, 3), "bn1": (8,)}
    shapes |= {"layer1.bn1": (8,), "layer1.conv1": (16, 8, 3, 3)}
    shapes |= {"layer2.bn1": (16,), "layer2.conv1": (16, 16, 3, 3)}
    shapes = {f"{module}.weight": shape for module, shape in shapes.items()}
    assert list(forward_order(dict(sorted(shapes.items())))) == list(shapes)


def test_unknown_names_follow_the_file_or_are_called_a_guess():
    saved = shapes_of("zebra mouse ant")
    assert list(forward_order(saved).items()) == [(name, "file") for name in saved]
    assert set(forward_order(dict(sorted(saved.items()))).values()) == {"guess"}


def test_known_names_in_an_unknown_arrangement_follow_the_file():
    saved = shapes_of("conv1 bn1 layers.0 conv2 bn2 linear")
    assert list(forward_order(saved)) == list(saved)


def test_patterns_come_first():
    order = forward_order(shapes_of("a.2 a.10 b c[0]"), ["c[0].bias", "b.*", "*.weight"])
    assert list(order)[:5] == ["c[0].bias", "b.weight", "b.bias", "a.2.weight", "a.10.weight"]
    assert order["b.bias"] == "pattern" != order["a.2.bias"]


def test_a_pattern_without_a_match_is_named():
    with pytest.raises(ValueError, match=r"tensors: 'cnov\*' matches none"):
        check_patterns("tensors", ["conv*", "cnov*"], ["conv1.weight"])


@pytest.mark.parametrize(
    ("name", "shape", "kind"),
    [
        ("pre_logits.fc1.weight", (4096, 512, 7, 7), "weight"),
        ("layer1.0.downsample.1.weight", (256,), "norm"),
        ("layer1.0.bn1.bias", (64,), "bias"),
        ("bn1.running_var", (64,), "buffer"),
        ("bn1.num_batches_tracked", (), "buffer"),
        ("h.0.attn.bias", (1, 1, 1024, 1024), "buffer"),
        ("h.0.attn.masked_bias", (), "buffer"),
        ("h.0.attn.c_attn.bias", (2304,), "bias"),
        ("wte.weight", (50257, 768), "embedding"),
        ("model.embed_tokens.weight", (32000, 4096), "embedding"),
        ("embed_out.weight", (50304, 512), "weight"),
        ("vit.embeddings.cls_token", (1, 1, 768), "embedding"),
        ("vit.embeddings.position_embeddings", (1, 197, 768), "embedding"),
        ("vit.embeddings.patch_embeddings.projection.weight", (768, 3, 16, 16), "weight"),
        ("embeddings.LayerNorm.gamma", (768,), "norm"),
        ("embeddings.LayerNorm.beta", (768,), "bias"),
        ("SelfAttention.relative_attention_bias.weight", (32, 8), "embedding"),
        ("self_attn.in_proj_bias", (96,), "bias"),
        ("rotary_emb.inv_freq", (64,), "buffer"),
        ("lstm.weight_hh_l0", (64, 16), "weight"),
        ("params/Dense_0/kernel", (8, 8), "weight"),
        ("b1", (8,), "bias"),
        ("samples", (1000,), "vector"),
    ],
)
def test_kinds(name, shape, kind):
    assert kind_of(name, shape) == kind
