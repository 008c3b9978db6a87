"""Compare our graphs with transformers. Needs torch, which the project never installs, so it runs in two steps:

    PYTHON_WITH_TORCH against_transformers.py record FOLDER
    python against_transformers.py compare FOLDER

It covers the default models, and a small random model of each other design that the builder converts.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

PAIRS = [
    ("The parcel never came and nobody answers the phone.", "The customer is unhappy."),
    ("Thanks, that fixed it!", "This text is spam."),
    ("包裹一直没到，电话也没人接。", "顾客不满意。"),
    (" ".join(f"On day {n} we walked further north, and it rained." for n in range(30)), "The weather was dry."),
]
MODELS = {
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0": "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
LOGIT_GAP = 0.4
COSINE = 0.99


def record(folder):
    import torch
    import transformers
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    sources = {}
    for name, revision in MODELS.items():
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            sources[name] = Path(hf_hub_download(name, file, revision=revision)).parent
    torch.manual_seed(0)
    small = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 96}
    for kind in ("bert", "roberta", "xlm-roberta"):
        config = transformers.AutoConfig.for_model(kind, vocab_size=30527, num_labels=3, initializer_range=0.2, **small)
        transformers.AutoModelForSequenceClassification.from_config(config).save_pretrained(folder / kind)
        shutil.copy(sources["sentence-transformers/all-mpnet-base-v2"] / "tokenizer.json", folder / kind)
        sources[str(folder / kind)] = folder / kind

    expected = {}
    for name, source in sources.items():
        embeds = name.startswith("sentence-transformers/")
        loader = transformers.AutoModel if embeds else transformers.AutoModelForSequenceClassification
        model = loader.from_pretrained(source, dtype=torch.float32)
        tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        expected[name] = []
        for pair in PAIRS:
            encoding = tokenizer.encode(*pair)
            with torch.no_grad():
                output = model(torch.tensor([encoding.ids]), token_type_ids=torch.tensor([encoding.type_ids]))[0][0]
            expected[name].append((output.mean(0) if embeds else output).tolist())
    (folder / "expected.json").write_text(json.dumps(expected))


def compare(folder):
    from agent_jev_hooks.judge.embedded import store
    from agent_jev_hooks.judge.embedded.network import Network

    failed = []
    for name, rows in json.loads((folder / "expected.json").read_text()).items():
        network, theirs = Network(store.prepare(name)), np.array(rows)
        ours = [network.run(*pair) for pair in PAIRS]
        if network.output == "logits":
            gap = abs(np.array(ours) - theirs).max()
            agrees, figure = gap <= LOGIT_GAP, f"logits within {gap:.2f}"
        else:
            means = [tokens.mean(0) for tokens in ours]
            cosine = min(a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(means, theirs, strict=True))
            agrees, figure = cosine >= COSINE, f"cosine at least {cosine:.4f}"
        print(f"{name}: {figure}")
        if not agrees:
            failed.append(name)
    if failed:
        sys.exit(f"differs from transformers: {', '.join(failed)}")


if __name__ == "__main__":
    {"record": record, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))
