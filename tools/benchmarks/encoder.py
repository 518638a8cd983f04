"""Views a second through `bracket run`, beside Transformers on the same machine in the same run.

Bracket's time covers decoding, cutting the views, the model and the cache. The peer's covers only the model, at the
better of two batch sizes. Usage: .env/oracles/bin/python tools/benchmarks/encoder.py [PHOTOS]
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import ViTForImageClassification

ROOT = Path(__file__).resolve().parents[2]
MODEL = "google/vit-base-patch16-224"
ROUNDS = 3


def bracket_rate(photos: Path, precision: str, scenes: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "zero.toml")
        scenario.write_text(
            f"model = {{name = '{MODEL}', precision = '{precision}'}}\n"
            f"data = {{kind = 'photos', classes = 'imagenet', limit = {scenes}}}\n"
            "[[method]]\nuse = 'zero'\n"
        )
        options = ["--set", f"data.path={photos}", "--device", "cpu", "--out", folder]
        command = [str(ROOT / "bracket"), "run", str(scenario), *options]
        environment = os.environ | {"BRACKET_CACHE": folder}
        log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"\(([\d.]+) a second\)", log)[0])


def peer_rate(dtype: torch.dtype, views: int) -> float:
    model = ViTForImageClassification.from_pretrained(MODEL, dtype=dtype).eval()
    rates = []
    with torch.inference_mode():
        for size in (4, 16):
            batch = torch.randn(size, 3, 224, 224).to(dtype)
            model(batch)
            start = time.perf_counter()
            for _ in range(views // size):
                model(batch)
            rates.append(views / (time.perf_counter() - start))
    return max(rates)


def main() -> None:
    photos = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "scenarios" / "demo-photos"
    for name, precision, dtype, scenes in [("bf16", "bf16", torch.bfloat16, 6), ("fp32", "fp32", torch.float32, 3)]:
        pairs = [(bracket_rate(photos, precision, scenes), peer_rate(dtype, 16 * scenes)) for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(rates) for rates in zip(*pairs, strict=True))
        print(f"{name}: Bracket {ours:.1f} views/s, Transformers {theirs:.1f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
