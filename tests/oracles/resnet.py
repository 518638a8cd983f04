"""timm's logits for photographs, and the first one's moments. Usage: resnet.py OUT MODEL_FOLDER PHOTO..."""

import sys
from pathlib import Path

import timm
import torch
from PIL import Image
from safetensors.torch import save_file

out, folder, *photos = sys.argv[1:]
model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
views = torch.stack([transform(Image.open(photo).convert("RGB")) for photo in photos])
with torch.no_grad():
    moments = torch.zeros(2, 2, model.num_features)
    for row, maps in enumerate(model.forward_intermediates(views[:1], indices=[1, 3], intermediates_only=True)):
        moments[0, row, : maps.shape[1]] = maps.mean((0, 2, 3))
        moments[1, row, : maps.shape[1]] = maps.var((0, 2, 3), correction=0)
    save_file({"logits": model(views), "moments": moments}, Path(out) / "expected.safetensors")
