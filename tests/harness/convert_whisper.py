"""Turn an openai/whisper-* checkpoint into a faster-whisper folder, without torch.

convert_whisper.py openai/whisper-tiny FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def convert(repo, folder):
    config, generation = (
        json.loads(Path(hf_hub_download(repo, name)).read_text())
        for name in ("config.json", "generation_config.json")
    )
    tokenizer = hf_hub_download(repo, "tokenizer.json")
    stored = load_file(hf_hub_download(repo, "model.safetensors"))
    weights = {name.removeprefix("model."): value for name, value in stored.items()}

    def dense(target, *names):
        parts = [weights[f"{name}.weight"] for name in names]
        target.weight = np.concatenate(parts)
        target.bias = np.concatenate(
            [
                weights.get(f"{n}.bias", np.zeros(len(p), p.dtype))
                for n, p in zip(names, parts, strict=True)
            ]
        )

    def norm(target, name):
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target, name, *groups):
        norm(target.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(target.linear, (*groups, ["out"]), strict=True):
            dense(linear, *(f"{name}.{part}_proj" for part in group))

    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(config[f"{s}_{k}"] for s in sides for k in ("layers", "attention_heads")))
    for side in sides:
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            at = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{at}.self_attn", "qkv")
            if side == "decoder":
                attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            dense(layer.ffn.linear_0, f"{at}.fc1")
            dense(layer.ffn.linear_1, f"{at}.fc2")
    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    vocabulary = Tokenizer.from_file(tokenizer).get_vocab()
    spec.register_vocabulary(sorted(vocabulary, key=vocabulary.get))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8")
    folder.mkdir(parents=True, exist_ok=True)
    spec.save(str(folder))
    shutil.copy(tokenizer, folder / "tokenizer.json")


if __name__ == "__main__":
    convert(sys.argv[1], Path(sys.argv[2]))
