"""Times Bracket and its peers in turn, on the CPU, and prints the medians and their ratios."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(prog="tools/benchmarks/run", description=__doc__)
parser.add_argument("--only", choices=["encoder", "avx2", "simulator"], help="one part, in place of all three")
demo_photos = Path(__file__).resolve().parents[2] / "scenarios/demo-photos"
parser.add_argument("--photos", type=Path, default=demo_photos, help="JPEG files, in a folder for each WordNet id")
parser.add_argument("--rounds", type=int, default=3, help="how often each side is timed")
options = parser.parse_args()

# The libraries read their caps and thread counts as they load, so each part is a process of its own.
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
for part, script, variables in [("encoder", "encoder", {}), ("avx2", "encoder", AVX2), ("simulator", "simulator", {})]:
    if options.only in (None, part):
        command = [sys.executable, Path(__file__).with_name(f"{script}.py"), str(options.rounds), options.photos]
        subprocess.run(command, env=os.environ | variables, check=True)
