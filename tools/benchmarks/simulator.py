"""Megapixels a second through `bracket render --grid` on one core, beside PyTorch's noise followed by LibRaw.

Bracket's time is the whole command, less what `bracket --version` takes: decoding, all optics and noise, developing 28
frames, and drawing the sheet. The peer does only Poisson and normal noise, rounding, and a bilinear development.
Usage: simulator.py ROUNDS
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import rawpy
import torch
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
FRAMES = 28


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def bracket(*words: object) -> None:
    subprocess.run([str(word) for word in (ROOT / "build/bin/bracket", *words)], check=True, capture_output=True)


def peer_seconds(dng: Path) -> float:
    with rawpy.imread(str(dng)) as raw:
        electrons = torch.from_numpy(raw.raw_image.astype("float32"))

        def add_noise() -> torch.Tensor:
            return (torch.poisson(electrons) + 4 * torch.randn_like(electrons)).round().clamp(0, 16383).to(torch.int16)

        def develop() -> object:
            return raw.postprocess(demosaic_algorithm=rawpy.DemosaicAlgorithm.LINEAR, no_auto_bright=True)

        return seconds(add_noise) + seconds(develop)


def compare(folder: Path, width: int, height: int, rig: str) -> None:
    photo = folder / "photo.jpg"
    Image.open(min((ROOT / "scenarios/demo-photos").glob("*/*.jpg"))).resize((width, height)).save(photo)
    fraction = f"rig.subject.frame_fraction={width * height / (6240 * 4160)}"
    render = ["render", photo, "--rig", rig, "--native", "--set", fraction]
    bracket(*render, "--auto", "-o", folder / "frame.dng")
    megapixels = width * height / 1e6
    ours, theirs = [], []
    for _ in range(int(sys.argv[1])):
        whole = seconds(lambda: bracket(*render, "--grid", "-o", folder / "sheet.jpg"))
        ours.append(FRAMES * megapixels / (whole - seconds(lambda: bracket("--version"))))
        theirs.append(megapixels / peer_seconds(folder / "frame.dng"))
    rate, peer = statistics.median(ours), statistics.median(theirs)
    print(f"{rig}, {width} x {height}: Bracket {rate:.0f} Mpx/s, peer {peer:.1f}, ratio {rate / peer:.1f}")


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        for width, height in [(1370, 1030), (500, 376), (4000, 3000)]:
            compare(Path(folder), width, height, "free")
        for rig in ("es-screen", "night-motion", "backlit"):
            compare(Path(folder), 1370, 1030, rig)


if __name__ == "__main__":
    main()
