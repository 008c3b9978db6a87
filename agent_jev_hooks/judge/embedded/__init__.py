"""The judge that runs on this machine: an entailment model and a sentence embedder on onnxruntime."""
