"""Small, randomly initialised `transformers` models, each with inputs of a given batch size."""

import torch
import transformers

TEXT = {
    "vocab_size": 97,
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "intermediate_size": 48,
}
DECODER = {**TEXT, "num_key_value_heads": 2, "use_cache": False}
VISION = {key: value for key, value in TEXT.items() if key != "vocab_size"}


def tokens(batch):
    return {"input_ids": torch.randint(3, 97, (batch, 11))}


def padded_tokens(batch):
    return {**tokens(batch), "attention_mask": torch.ones(batch, 11, dtype=torch.long)}


def token_pairs(batch):
    return {**tokens(batch), "decoder_input_ids": torch.randint(3, 97, (batch, 7))}


def images(height, width):
    return lambda batch: {"pixel_values": torch.randn(batch, 3, height, width)}


def waveforms(batch):
    return {"input_values": torch.randn(batch, 410)}


def spectrograms(batch):
    decoder_input_ids = torch.randint(3, 97, (batch, 7))
    return {"input_features": torch.randn(batch, 10, 40), "decoder_input_ids": decoder_input_ids}


# The model type, its configuration, and its inputs.
ARCHITECTURES = {
    "bert": (TEXT, padded_tokens),
    "llama": (DECODER, tokens),
    "gpt2": ({"vocab_size": 97, "n_embd": 32, "n_layer": 1, "n_head": 4, "use_cache": False,
              "bos_token_id": 1, "eos_token_id": 2}, tokens),
    "mistral": ({**DECODER, "sliding_window": 6}, padded_tokens),
    "t5": ({"vocab_size": 97, "d_model": 32, "d_kv": 8, "d_ff": 48, "num_layers": 1,
            "num_heads": 4, "use_cache": False}, token_pairs),
    "resnet": ({"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1],
                "layer_type": "basic"}, images(36, 44)),
    "vit": ({**VISION, "image_size": 24, "patch_size": 4}, images(24, 24)),
    "convnext": ({"num_stages": 2, "hidden_sizes": [8, 16], "depths": [1, 1]}, images(36, 44)),
    "poolformer": ({"num_encoder_blocks": 2, "hidden_sizes": [8, 16], "depths": [1, 1],
                    "patch_sizes": [7, 3], "strides": [4, 2], "padding": [2, 1]}, images(36, 44)),
    "segformer": ({"num_encoder_blocks": 1, "hidden_sizes": [8], "depths": [1], "sr_ratios": [2],
                   "patch_sizes": [7], "strides": [4], "num_attention_heads": [2],
                   "mlp_ratios": [2]}, images(36, 44)),
    "swin": ({"embed_dim": 8, "depths": [2], "num_heads": [2], "window_size": 4,
              "image_size": 32, "patch_size": 2}, images(36, 44)),
    "wav2vec2": ({**TEXT, "conv_dim": [8, 8], "conv_kernel": [10, 3], "conv_stride": [5, 2],
                  "num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}, waveforms),
    "whisper": ({"vocab_size": 97, "d_model": 32, "num_mel_bins": 10, "encoder_layers": 1,
                 "decoder_layers": 1, "encoder_attention_heads": 4, "decoder_attention_heads": 4,
                 "encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "max_source_positions": 20,
                 "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "use_cache": False,
                 "decoder_start_token_id": 1, "begin_suppress_tokens": None}, spectrograms),
}  # fmt: skip


def build(name, batch=5, **changes):
    """The model, in evaluation mode, and keyword arguments to call it with."""
    torch.manual_seed(0)
    settings, make_inputs = ARCHITECTURES[name]
    config = transformers.AutoConfig.for_model(name, **settings | changes)
    return transformers.AutoModel.from_config(config).eval(), make_inputs(batch)
