"""A small random ViT classifier of the twelve shapes, and what Transformers computes with it. Usage: tiny_vit.py OUT"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import ViTConfig, ViTForImageClassification

out = Path(sys.argv[1])
torch.manual_seed(0)
labels = [
    f"{colour} {shape}" for shape in ("star", "circle", "triangle", "square") for colour in ("red", "green", "blue")
]
config = ViTConfig(
    hidden_size=48,
    num_hidden_layers=4,
    num_attention_heads=2,
    intermediate_size=80,
    image_size=32,
    patch_size=8,
    id2label=dict(enumerate(labels)),
)
model = ViTForImageClassification(config).eval()
with torch.no_grad():
    for parameter in model.parameters():  # Biases and norms start constant, which would hide swapped names.
        parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(out / "model")
    (out / "model" / "preprocessor_config.json").write_text(json.dumps({"size": 32}))

    views = torch.randn(7, 3, 32, 32)
    result = model(views, output_hidden_states=True)
    layers = torch.stack(result.hidden_states)
    patches = layers[:, :, 1:]
    save_file(
        {
            "views": views,
            "logits": result.logits,
            "pooled.mean": patches.mean((1, 2)),
            "pooled.variance": patches.var((1, 2), correction=0),
            "per-token.mean": layers.mean(1),
            "per-token.variance": layers.var(1, correction=0),
        },
        out / "expected.safetensors",
    )
