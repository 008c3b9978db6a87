"""Model folders of a few kilobytes, with random weights: enough to run every step, though not to be right."""

import json
import string

import numpy as np
from safetensors.numpy import save_file

WIDTH = 16
SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
LETTERS = string.ascii_lowercase + string.digits + string.punctuation + "这张工单有多紧急生气低中高很好坏是不吗"
VOCABULARY = SPECIAL + list(LETTERS) + [f"##{letter}" for letter in LETTERS]


def write_model(folder, labels=None, seed=0, **config):
    """A one-layer BERT that reads a letter a token: a classifier if it has `labels`, else an embedder."""
    folder.mkdir(parents=True, exist_ok=True)
    design = {"model_type": "bert", "hidden_size": WIDTH, "num_attention_heads": 2, "num_hidden_layers": 1}
    design |= {"max_position_embeddings": 512, "layer_norm_eps": 1e-12}
    if labels:
        design["id2label"] = dict(enumerate(labels))
    (folder / "config.json").write_text(json.dumps(design | config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer()))
    save_file(_weights(np.random.default_rng(seed), labels), folder / "model.safetensors")
    return folder


def _weights(random, labels):
    tables = {"word": len(VOCABULARY), "position": 512, "token_type": 2}
    tensors = {f"embeddings.{name}_embeddings.weight": random.normal(size=(n, WIDTH)) for name, n in tables.items()}
    layers = "attention.self.query attention.self.key attention.self.value attention.output.dense"
    outputs = {f"encoder.layer.0.{name}": WIDTH for name in f"{layers} intermediate.dense output.dense".split()}
    if labels:
        outputs |= {"pooler.dense": WIDTH, "classifier": len(labels)}
    for name, size in outputs.items():
        tensors |= {f"{name}.weight": random.normal(size=(size, WIDTH)) / 3, f"{name}.bias": np.zeros(size)}
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        tensors |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def _tokenizer():
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": token, "special": True, **flags} for i, token in enumerate(SPECIAL)],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: index for index, token in enumerate(VOCABULARY)},
        },
    }
