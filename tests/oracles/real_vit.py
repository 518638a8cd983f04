"""Transformers' logits for photographs, through its own preprocessing. Usage: real_vit.py OUT MODEL_FOLDER PHOTO..."""

import sys
from pathlib import Path

import torch
from PIL import Image
from safetensors.torch import save_file
from transformers import ViTForImageClassification, ViTImageProcessorPil

out, folder, *photos = sys.argv[1:]
images = [Image.open(photo).convert("RGB") for photo in photos]
views = ViTImageProcessorPil.from_pretrained(folder)(images, return_tensors="pt").pixel_values
with torch.no_grad():
    logits = ViTForImageClassification.from_pretrained(folder).eval()(views).logits
save_file({"logits": logits}, Path(out) / "expected.safetensors")
