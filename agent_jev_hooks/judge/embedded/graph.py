"""Write an ONNX graph from a transformer encoder's safetensors weights, so that nothing needs torch.

The graph reads one unpadded sequence, and has the inputs and outputs of an exported model.
"""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

Array = NDArray[Any]

WEIGHT_STEPS = 64
"""Weights are integers within this of zero. A wider range overflows on x86 processors without VNNI."""

_BERT = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
ATTENTION_WEIGHTS = {
    "bert": _BERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
    "deberta-v2": ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense", "output.LayerNorm"),
}


def build(config: Mapping[str, Any], weights: Path, target: Path) -> None:
    """Write the graph to `target` and its weights beside it. Raises `ValueError` for a design it cannot express."""
    _check_design(config)
    prefixes = ("bert", "roberta", "mpnet", "deberta")
    tensors = {
        name.partition(".")[2] if name.partition(".")[0] in prefixes else name: tensor
        for name, tensor in load_file(weights).items()
    }
    try:
        model = _Encoder(config, tensors).model()
    except KeyError as error:
        raise ValueError(f"it lacks {error}") from None
    # onnxruntime maps external data into memory, so only the word vectors in use are ever read.
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}_data")


def _check_design(config: Mapping[str, Any]) -> None:
    kind = config.get("model_type")
    if kind not in ATTENTION_WEIGHTS:
        raise ValueError(f"its type is {kind!r}, and only {', '.join(ATTENTION_WEIGHTS)} are converted")
    usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "pooler_hidden_act": "gelu"}
    unusual = [key for key, value in usual.items() if config.get(key, value) != value]
    if kind == "deberta-v2":
        v3 = {"relative_attention": True, "share_att_key": True, "position_biased_input": False}
        v3_texts = {"norm_rel_ebd": "layer_norm", "conv_kernel_size": None}
        unusual += [key for key, value in (v3 | v3_texts).items() if (config.get(key) or None) != (value or None)]
        if not all(term in str(config.get("pos_att_type")) for term in ("c2p", "p2c")):
            unusual.append("pos_att_type")
    if unusual:
        raise ValueError(f"its {unusual[0]} is {config.get(unusual[0])!r}, which is not converted")


class _Encoder:
    """Collects nodes and constants. Each method adds some, and returns the name of its result."""

    def __init__(self, config: Mapping[str, Any], tensors: Mapping[str, Array]) -> None:
        self.config, self.tensors = config, tensors
        self.kind: str = config["model_type"]
        self.heads: int = config["num_attention_heads"]
        self.positions: int = config["max_position_embeddings"]
        self.nodes: dict[str, onnx.NodeProto] = {}
        self.constants: dict[str, TensorProto] = {}

    def model(self) -> onnx.ModelProto:
        length = self.op("Gather", self.op("Shape", "input_ids"), np.array(1))
        places = self.op("Range", np.array(0), length, np.array(1))
        hidden = self.embed(places)
        # Row i, column j: where the distance from token j to token i lies in a table that starts at -positions.
        rows = self.op("Add", self.op("Unsqueeze", places, np.array([1])), np.array(self.positions))
        distances = self.op("Sub", rows, places)
        classifies = any(name.startswith("classifier.") for name in self.tensors)
        depth = self.config["num_hidden_layers"]
        for index in range(depth):
            hidden = self.layer(hidden, f"encoder.layer.{index}", distances, classifies and index == depth - 1)
        result, output = (self.classify(hidden), "logits") if classifies else (hidden, "last_hidden_state")
        graph = helper.make_graph(
            [*self.nodes.values(), helper.make_node("Identity", [result], [output])],
            self.kind,
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"])
                for name in ("input_ids", "token_type_ids")
            ],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            list(self.constants.values()),
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def embed(self, places: str) -> str:
        words = self.op("Gather", self.tensors["embeddings.word_embeddings.weight"].astype(np.float16), "input_ids")
        total = self.op("Cast", words, to=TensorProto.FLOAT)
        if self.kind != "deberta-v2":
            first = 0 if self.kind == "bert" else self.config["pad_token_id"] + 1
            table = self.weight("embeddings.position_embeddings.weight")[first:]
            total = self.op("Add", total, self.op("Gather", table, places))
        if "embeddings.token_type_embeddings.weight" in self.tensors:
            table = self.weight("embeddings.token_type_embeddings.weight")
            types = self.op("Min", "token_type_ids", np.array(len(table) - 1))
            total = self.op("Add", total, self.op("Gather", table, types))
        return self.norm(total, "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str, distances: str, first_token_only: bool) -> str:
        query, key, value, out, norm = (f"{name}.attention.{part}" for part in ATTENTION_WEIGHTS[self.kind])
        q, k, v = (self.split_heads(self.dense(hidden, part)) for part in (query, key, value))
        scores = self.op("MatMul", q, self.transpose(k))
        if self.kind == "deberta-v2":
            scores = self.op("Add", scores, self.deberta_position_scores(q, k, query, key, distances))
        terms = 3 if self.kind == "deberta-v2" else 1
        scores = self.op(
            "Div", scores, np.array(math.sqrt(terms * self.config["hidden_size"] / self.heads), np.float32)
        )
        if self.kind == "mpnet":
            scores = self.op("Add", scores, self.op("Gather", self.mpnet_position_bias(), distances, axis=1))
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), v), perm=[0, 2, 1, 3])
        mixed = self.op("Reshape", mixed, np.array([0, 0, -1]))
        if first_token_only:
            hidden, mixed = (self.op("Gather", x, np.array([0]), axis=1) for x in (hidden, mixed))
        hidden = self.norm(self.op("Add", hidden, self.dense(mixed, out)), norm)
        inner = self.op("Gelu", self.dense(hidden, f"{name}.intermediate.dense"))
        return self.norm(self.op("Add", hidden, self.dense(inner, f"{name}.output.dense")), f"{name}.output.LayerNorm")

    def deberta_position_scores(self, q: str, k: str, query: str, key: str, distances: str) -> str:
        """Content-to-position plus position-to-content attention, over only the buckets that this length reaches."""
        buckets = self.op("Gather", self.deberta_buckets(), distances)
        low, high = (self.op("Reshape", self.op(op, buckets), np.array([1])) for op in ("ReduceMin", "ReduceMax"))
        high = self.op("Add", high, np.array([1]))
        picks = self.op("Expand", self.op("Sub", buckets, low), np.array([1, self.heads, 1, 1]))

        def against_positions(content: str, projection: str, picks: str) -> str:
            table = self.op("Slice", self.deberta_positions(projection), low, high, np.array([2]))
            return self.op("GatherElements", self.op("MatMul", content, table), picks, axis=3)

        to_content = self.transpose(against_positions(k, query, self.transpose(picks)))
        return self.op("Add", against_positions(q, key, picks), to_content)

    def deberta_buckets(self) -> Array:
        """The bucket of each distance: one each when near, logarithmically fewer when far."""
        span = self.config["position_buckets"]
        near, farthest = span // 2, max(self.config.get("max_relative_positions", 0), 0) or self.positions
        distance = np.arange(-self.positions, self.positions)
        far = (
            np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log((farthest - 1) / near) * (near - 1)) + near
        )
        buckets: Array = np.where(abs(distance) <= near, distance, far * np.sign(distance)) + span
        return buckets.clip(0, 2 * span - 1).astype(np.int64)

    def deberta_positions(self, projection: str) -> Array:
        """A layer's keys or queries for every bucket, as (head, width, bucket). They do not depend on the input."""
        table = self.weight("encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + self.config["layer_norm_eps"]
        )
        table = table * self.weight("encoder.LayerNorm.weight") + self.weight("encoder.LayerNorm.bias")
        projected: Array = table @ self.weight(f"{projection}.weight").T + self.weight(f"{projection}.bias")
        return projected.reshape(len(table), self.heads, -1).transpose(1, 2, 0)

    def mpnet_position_bias(self) -> Array:
        """Each head's bias for each distance: 8 exact buckets and 8 logarithmic ones up to 128, in each direction."""
        distance = np.arange(-self.positions, self.positions)
        far = np.minimum(8 + 2 * np.log2(np.maximum(abs(distance), 8) / 8), 15).astype(np.int64)
        buckets = np.where(abs(distance) < 8, abs(distance), far) + 16 * (distance < 0)
        bias: Array = self.weight("encoder.relative_attention_bias.weight").take(buckets, axis=0).T
        return bias

    def classify(self, hidden: str) -> str:
        first = self.op("Gather", hidden, np.array(0), axis=1)
        pooler, last = ("pooler.dense", "classifier")
        if "classifier.out_proj.weight" in self.tensors:
            pooler, last = ("classifier.dense", "classifier.out_proj")
        pooled = self.op("Gelu" if self.kind == "deberta-v2" else "Tanh", self.dense(first, pooler))
        return self.op("Gemm", pooled, self.weight(f"{last}.weight"), self.weight(f"{last}.bias"), transB=1)

    def dense(self, x: str, name: str) -> str:
        """A linear layer in 8-bit integers, with a scale for each token and for each output.

        A few huge channels would take up the whole range, so inputs and weights are first turned by the same
        rotation. That spreads them over their neighbours and leaves the product as it was.
        """
        weight = self.weight(f"{name}.weight")
        turn = _rotation(math.gcd(weight.shape[1], 64))
        weight = (weight.reshape(-1, len(turn)) @ turn).reshape(weight.shape)
        scales = np.maximum(abs(weight).max(axis=1), 1e-12) / WEIGHT_STEPS
        codes = np.rint(weight.T / scales).astype(np.int8)

        turned = self.op("MatMul", self.op("Reshape", x, np.array([-1, len(turn)])), turn)
        turned = self.op("Reshape", turned, self.op("Shape", x))
        peaks = self.op("ReduceMax", self.op("Abs", turned), np.array([-1]))
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        inputs = self.op("QuantizeLinear", self.op("Div", turned, peaks), step, zero)
        product = self.op("MatMulIntegerToFloat", inputs, codes, step, scales, zero, domain="com.microsoft")
        return self.op("Add", self.op("Mul", product, peaks), self.weight(f"{name}.bias"))

    def norm(self, x: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, scale, bias, epsilon=float(self.config["layer_norm_eps"]))

    def split_heads(self, x: str) -> str:
        return self.op("Transpose", self.op("Reshape", x, np.array([0, 0, self.heads, -1])), perm=[0, 2, 1, 3])

    def transpose(self, x: str) -> str:
        return self.op("Transpose", x, perm=[0, 1, 3, 2])

    def weight(self, name: str) -> Array:
        return self.tensors[name].astype(np.float32)

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Equal operations get equal names, and so are computed once."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        result = f"{kind}_{_digest(repr((names, attributes)).encode())}"
        self.nodes[result] = helper.make_node(kind, names, [result], **attributes)
        return result

    def constant(self, value: Array) -> str:
        name = _digest(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        self.constants[name] = numpy_helper.from_array(value, name)
        return name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _rotation(size: int) -> Array:
    """The orthonormal Hadamard matrix of a power of two."""
    matrix = np.ones((1, 1))
    while len(matrix) < size:
        matrix = np.block([[matrix, matrix], [matrix, -matrix]]) / math.sqrt(2)
    return matrix.astype(np.float32)
