"""Files that torch.save writes, and the same tensors as safetensors. Usage: pickles.py OUT"""

import collections
import os
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

out = Path(sys.argv[1])
torch.manual_seed(0)


class MakesAFolder:
    """Unpickling this in Python would call os.mkdir."""

    def __reduce__(self):
        return os.mkdir, (str(out / "executed"),)


base = torch.randn(6, 8)
tensors = {
    "transposed": base.t(),
    "slice": base[2:5, 1::2],
    "scalar": torch.tensor(2.5),
    "half": base.half(),
    "bfloat16": base.bfloat16(),
    "long": torch.tensor([-(2**40), 7]),
    "parameter": torch.nn.Parameter(torch.randn(3)),
    "large": torch.randn(70000),
}
checkpoint = {"state_dict": collections.OrderedDict(tensors), "epoch": 2, "big": 2**80, "hook": MakesAFolder()}
torch.save(checkpoint, out / "checkpoint.pt")
save_file(
    {f"state_dict.{name}": t.detach().contiguous().clone() for name, t in tensors.items()}, out / "same.safetensors"
)

torch.save(tensors, out / "legacy.pt", _use_new_zipfile_serialization=False)
torch.save(tensors, out / "protocol4.pt", pickle_protocol=4)
loop = {}
loop["self"] = loop
torch.save(loop, out / "loop.pt")
