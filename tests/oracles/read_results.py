"""Reads a results file with nothing but h5py, and prints what it finds as JSON. Usage: read_results.py FILE"""

import json
import sys

import h5py

with h5py.File(sys.argv[1]) as file:
    found = {"attributes": sorted(file.attrs), "format_version": int(file.attrs["format_version"]), "runs": {}}
    for name, run in file["runs"].items():
        paths = []
        run.visit(paths.append)
        found["runs"][name] = {
            "attributes": sorted(run.attrs),
            "shapes": {path: run[path].shape for path in paths if isinstance(run[path], h5py.Dataset)},
            "accuracy": 100 * (run["predicted"][:] == run["label"][:]).mean(),
            "first_scene": run["scene"].asstr()[0],
            "first_class": run["classes/name"].asstr()[run["label"][0]],
        }
print(json.dumps(found))
