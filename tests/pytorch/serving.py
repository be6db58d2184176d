"""Small models as people serve them. Each function returns the call that serves one request."""

import torch

SMALL_DECODER = {
    "vocab_size": 96,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 8192,
}


def generating(model, options, **generation):
    model.eval().forward = torch.compile(model.forward, **options)

    def call(batch, length, new_tokens=4):
        tokens = torch.randint(3, 96, (batch, length))
        return model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            min_new_tokens=new_tokens,
            max_new_tokens=new_tokens,
            do_sample=False,
            pad_token_id=0,
            **generation,
        )

    return call


def llama(**options):
    from transformers import LlamaConfig, LlamaForCausalLM

    return generating(LlamaForCausalLM(LlamaConfig(**SMALL_DECODER)), options)


def llama_static_cache(**options):
    from transformers import LlamaConfig, LlamaForCausalLM

    model = LlamaForCausalLM(LlamaConfig(**SMALL_DECODER))
    return generating(model, options, cache_implementation="static")


def mixture_of_experts(**options):
    from transformers import MixtralConfig, MixtralForCausalLM

    config = MixtralConfig(**SMALL_DECODER, num_local_experts=4, num_experts_per_tok=2)
    return generating(MixtralForCausalLM(config), options)


def seeing(model, options):
    compiled = torch.compile(model.eval(), **options)

    @torch.no_grad()
    def call(height, width, batch=2):
        pixel_values = torch.randn(batch, 3, height, width)
        return compiled(pixel_values)

    return call


def small_resnet(**settings):
    from transformers import ResNetConfig

    return ResNetConfig(embedding_size=8, hidden_sizes=[8, 12, 16, 20], depths=[1] * 4, **settings)


def resnet(**options):
    from transformers import ResNetForImageClassification

    return seeing(ResNetForImageClassification(small_resnet(layer_type="basic")), options)


def detector(**options):
    from transformers import DetrConfig, DetrForObjectDetection

    config = DetrConfig(
        backbone_config=small_resnet(layer_type="basic", out_features=["stage4"]),
        d_model=32,
        num_queries=10,
        **{f"{half}_layers": 1 for half in ("encoder", "decoder")},
        **{f"{half}_ffn_dim": 48 for half in ("encoder", "decoder")},
    )
    return seeing(DetrForObjectDetection(config), options)


def unet(**options):
    from diffusers import UNet2DConditionModel

    model = UNet2DConditionModel(
        block_out_channels=(8, 16),
        layers_per_block=1,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        cross_attention_dim=12,
        attention_head_dim=2,
        norm_num_groups=4,
    )
    compiled = torch.compile(model.eval(), **options)

    @torch.no_grad()
    def call(height, width, batch=2):
        sample = torch.randn(batch, 4, height, width)
        return compiled(sample, torch.tensor(5), torch.randn(batch, 7, 12))

    return call
