"""A tokenizer and its ONNX graph, loaded and ready to read one sequence at a time."""

import json
import os
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from agent_jev_hooks.judge.embedded.store import Prepared
from agent_jev_hooks.judge.errors import Misconfigured

Floats = NDArray[np.float32]

LONGEST_TOKEN = 24
"""More characters than a token of real text averages. It bounds how much of a huge text is tokenised at all."""


class Network:
    """Safe to share between threads. The cores are divided among as many `callers` as usually run it at once."""

    def __init__(self, files: Prepared, callers: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = _threads(callers)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self.config: dict[str, Any] = json.loads((files.folder / "config.json").read_bytes())
            self._tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json")).compile()
            self._session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library's errors have a narrower base.
            raise Misconfigured(f"the model in {files.folder} is damaged; delete or replace it ({error})") from None
        self._inputs = [node.name for node in self._session.get_inputs()]
        self.output: str = self._session.get_outputs()[0].name
        self.capacity: int = min(self.config.get("max_position_embeddings", 512), 512) - 2
        """The most tokens in a sequence. RoBERTa and its kin keep two positions for padding."""

    def count(self, text: str) -> int:
        return len(self._tokenizer.encode(_encodable(text), add_special_tokens=False, padding=None, truncation=None))

    def run(self, *texts: str, limit: int | None = None) -> Floats:
        """The first output for a text or a pair of texts, of which at most `limit` tokens are read."""
        limit = min(limit or self.capacity, self.capacity)
        heads = [_encodable(text[: limit * LONGEST_TOKEN]) for text in texts]
        encoding = self._tokenizer.encode(
            heads if len(heads) > 1 else heads[0],
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(limit),
        )
        values = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids, "attention_mask": [1] * len(encoding)}
        feed = {name: np.array([values[name]], np.int64) for name in self._inputs}
        result: Floats = self._session.run([self.output], feed)[0][0]
        return result


def _encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()


def _threads(callers: int) -> int:
    """The customary OMP_NUM_THREADS if it is set. Otherwise up to four: short sequences gain nothing from more."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return int(setting) if setting.isdecimal() else min(max((os.cpu_count() or 1) // callers, 1), 4)
