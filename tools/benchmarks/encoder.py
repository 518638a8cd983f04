"""Views a second through `bracket run`, beside Transformers and ONNX Runtime. Usage: encoder.py ROUNDS PHOTOS

Bracket's time covers decoding, cutting the views, the model and the cache. A peer's covers only the model, at the best
of three batch sizes.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

# LibTorch needs the newer C++ library, and whichever is imported first chooses.
# isort: split
import onnxruntime
from onnxruntime.quantization import quantize_dynamic
from transformers import CLIPTextConfig, CLIPTextModel, ViTForImageClassification

ROOT = Path(__file__).resolve().parents[2]
MODEL = "google/vit-base-patch16-224"
THREADS = len(os.sched_getaffinity(0))

Peer = Callable[[torch.Tensor], object]


def bracket_rate(photos: Path, precision: str, scenes: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "zero.toml")
        scenario.write_text(
            f"model = {{name = '{MODEL}', precision = '{precision}'}}\n"
            f"data = {{kind = 'photos', classes = 'imagenet', limit = {scenes}}}\n"
            "[[method]]\nuse = 'zero'\n"
        )
        options = ["--set", f"data.path={photos}", "--device", "cpu", "--out", folder]
        command = [str(ROOT / "build/bin/bracket"), "run", str(scenario), *options]
        environment = os.environ | {"BRACKET_CACHE": folder}
        log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"\(([\d.]+) a second\)", log)[0])


def peer_rate(peer: Peer, batch_size: int, for_seconds: float) -> float:
    batch = torch.randn(batch_size, 3, 224, 224)
    views = 0
    with torch.inference_mode():
        peer(batch)
        start = time.perf_counter()
        while time.perf_counter() < start + for_seconds:
            peer(batch)
            views += batch_size
    return views / (time.perf_counter() - start)


def transformers_peer(dtype: torch.dtype) -> Peer:
    model = ViTForImageClassification.from_pretrained(MODEL, dtype=dtype).eval()
    return lambda batch: model(batch.to(dtype))


def onnx_peers(folder: Path) -> dict[str, Peer]:
    model = ViTForImageClassification.from_pretrained(MODEL).eval()
    example = (torch.randn(2, 3, 224, 224),)
    files = {"fp32": folder / "fp32.onnx", "int8": folder / "int8.onnx"}
    torch.onnx.export(model, example, files["fp32"], input_names=["x"], dynamic_axes={"x": {0: "n"}}, dynamo=False)
    quantize_dynamic(files["fp32"], files["int8"], op_types_to_quantize=["MatMul"])
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = THREADS

    def peer(file: Path) -> Peer:
        session = onnxruntime.InferenceSession(file, settings)
        return lambda batch: session.run(None, {"x": batch.numpy()})

    return {f"ONNX Runtime {precision}": peer(file) for precision, file in files.items()}


def compare_text_towers() -> None:
    """The methods' own code pads every prompt to 77 tokens. The default configuration is CLIP ViT-B/16's."""
    model = CLIPTextModel(CLIPTextConfig()).eval()
    padded = peer_rate(lambda batch: model(torch.ones(len(batch), 77, dtype=torch.long)), 50, 4)
    command = [str(ROOT / "build/bin/bracket"), "bench", "--only", "text", "--device", "cpu", "--format", "json"]
    ours = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[0]["measured"]
    print(f"Text tower in fp32, classes a second: Bracket {ours:.0f}, Transformers {padded:.1f}, {ours / padded:.0f}x")


def main() -> None:
    warnings.simplefilter("ignore")
    rounds, photos = int(sys.argv[1]), Path(sys.argv[2])
    torch.set_num_threads(THREADS)
    cap = os.environ.get("ONEDNN_MAX_CPU_ISA")
    has_bf16 = not cap and "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    peers = {"Transformers fp32": transformers_peer(torch.float32)}
    if has_bf16:
        peers["Transformers bf16"] = transformers_peer(torch.bfloat16)
    if not cap:  # ONNX Runtime has no such cap.
        with tempfile.TemporaryDirectory() as folder:
            peers |= onnx_peers(Path(folder))

    scenes = {"fp32": 1 if cap else 2, "int8": 2 if cap else 6} | ({"bf16": 4} if has_bf16 else {})
    timers = {f"Bracket {name}": partial(bracket_rate, photos, name, count) for name, count in scenes.items()}
    for name, peer in peers.items():
        best_size = max((1, 4, 16), key=partial(peer_rate, peer, for_seconds=2))
        timers[name] = partial(peer_rate, peer, best_size, 4)
    samples = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    rates = {name: statistics.median(sample[name] for sample in samples) for name in timers}

    print(f"{MODEL}, {THREADS} threads{f', capped at {cap}' if cap else ''}: views a second")
    for name, rate in rates.items():
        ratios = "" if name in peers else "; ".join(f"{rate / rates[peer]:.2f}x {peer}" for peer in peers)
        print(f"{name:20}{rate:6.1f}  {ratios}")
    if not cap:
        compare_text_towers()


if __name__ == "__main__":
    main()
