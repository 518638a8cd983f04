"""What Pillow and torchvision make of some pictures. Usage: views.py OUT"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from safetensors.numpy import save_file
from torchvision.transforms import InterpolationMode, RandomResizedCrop
from torchvision.transforms import functional as F

out = Path(sys.argv[1])
rng = np.random.default_rng(0)
torch.manual_seed(0)
tensors = {}


def picture(width, height, low=0, high=256):
    """Smooth areas and pure noise, which shows up any difference between two kernels."""
    smooth = Image.fromarray(rng.integers(low, high, (5, 5, 3), dtype=np.uint8)).resize((width, height), Image.BILINEAR)
    noise = rng.integers(low, high, (height, width, 3), dtype=np.uint8)
    return Image.fromarray(np.where(np.arange(width)[None, :, None] < width // 2, np.asarray(smooth), noise))


# 299 and 297 put the centre crop on a half pixel, either side of an even number.
sizes = [(500, 375), (375, 500), (299, 224), (297, 224), (224, 224), (31, 57), (1, 1), (1370, 1030), (2000, 40)]
for case, (width, height) in enumerate(sizes):
    image = picture(width, height)
    box = RandomResizedCrop.get_params(image, (0.08, 1), (3 / 4, 4 / 3))
    tensors |= {
        f"{case}.image": image,
        f"{case}.squashed": image.resize((224, 224), Image.BILINEAR),
        f"{case}.centred": F.center_crop(F.resize(image, 224, InterpolationMode.BICUBIC), 224),
        f"{case}.box": box,
        f"{case}.cropped": F.resized_crop(image, *box, [224, 224]),
    }

for name, (width, height) in {"landscape": (500, 375), "strip": (400, 90)}.items():
    frame = Image.new("RGB", (width, height))
    tensors[f"{name}.size"] = (width, height)
    tensors[f"{name}.boxes"] = [RandomResizedCrop.get_params(frame, (0.08, 1), (3 / 4, 4 / 3)) for _ in range(20000)]


def augmix_steps(image, level, sign):
    """AugMix's nine operations at severity 1, in the order of Bracket's AugMixStep."""

    def affine(*matrix):
        return image.transform(image.size, Image.AFFINE, matrix, resample=Image.BILINEAR)

    shear, shift = sign * level * 0.3 / 10, sign * int(level * (image.width / 3) / 10)
    return [
        ImageOps.autocontrast(image),
        ImageOps.equalize(image),
        ImageOps.posterize(image, 4 - int(level * 4 / 10)),
        ImageOps.solarize(image, 256 - int(level * 256 / 10)),
        image.rotate(sign * int(level * 30 / 10), resample=Image.BILINEAR),
        affine(1, shear, 0, 0, 1, 0),
        affine(1, 0, 0, shear, 1, 0),
        affine(1, 0, shift, 0, 1, 0),
        affine(1, 0, 0, 0, 1, shift),
    ]


flat = [Image.new("RGB", (224, 224), colour) for colour in ("black", "white")]
for case, image in enumerate([picture(224, 224), picture(224, 224, 40, 180), picture(64, 64, 0, 4), *flat]):
    for level, sign in [(0.12, 1), (0.5, -1), (0.99, 1), (0.99, -1)]:
        name = f"augmix{case}_{level}_{sign}"
        tensors |= {
            f"{name}.input": image,
            f"{name}.settings": (level, sign),
            f"{name}.steps": np.stack([np.asarray(step) for step in augmix_steps(image, level, sign)]),
        }

upright = picture(48, 32)
for orientation in range(1, 9):
    exif = Image.Exif()
    exif[0x0112] = orientation
    upright.save(out / f"orientation{orientation}.jpg", exif=exif)
    tensors[f"orientation{orientation}.jpg.decoded"] = ImageOps.exif_transpose(
        Image.open(out / f"orientation{orientation}.jpg")
    )
for mode, name in {"L": "grey.jpg", "CMYK": "cmyk.jpg", "P": "palette.png", "RGBA": "alpha.png"}.items():
    upright.convert(mode).save(out / name)
    tensors[f"{name}.decoded"] = Image.open(out / name).convert("RGB")

save_file({name: np.ascontiguousarray(value) for name, value in tensors.items()}, out / "views.safetensors")
