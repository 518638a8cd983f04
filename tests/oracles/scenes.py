"""One HDR picture in many formats, written by other libraries than Bracket's readers. Usage: scenes.py OUT"""

import sys
from pathlib import Path

import numpy as np
import OpenEXR
import tifffile
from safetensors.numpy import save_file

out = Path(sys.argv[1])
rng = np.random.default_rng(0)
rgb = (2 ** rng.uniform(-6, 18, (24, 32, 1)) * rng.uniform(0.3, 1, (24, 32, 3))).astype(np.float32)
depth = rng.uniform(1, 5, (24, 32)).astype(np.float32)
srgb_to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def exr(name, channels, **header):
    channels = {key: np.ascontiguousarray(value, np.float32) for key, value in channels.items()}
    OpenEXR.File({"type": OpenEXR.scanlineimage} | header, channels).write(str(out / name))


def window(left, top, right, bottom):
    return np.array([left, top], np.int32), np.array([right, bottom], np.int32)


tiles = OpenEXR.TileDescription()
tiles.xSize = tiles.ySize = 10
exr("plain.exr", {"RGB": rgb, "Z": depth}, whiteLuminance=250.0)
exr("tiled.exr", {"RGB": rgb}, type=OpenEXR.tiledimage, tiles=tiles)
exr("xyz.exr", {"RGB": rgb @ srgb_to_xyz.T}, chromaticities=(1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3))
exr("grey.exr", {"Y": rgb[..., 1]})
# The data is shifted by (-4, 3) against the display window, so one part of it is hidden and one part is missing.
exr("windows.exr", {"RGB": rgb}, dataWindow=window(6, 23, 37, 46), displayWindow=window(10, 20, 41, 43))
shifted = np.zeros_like(rgb)
shifted[3:, :28] = rgb[:21, 4:]
for name, value in {"nan": np.nan, "infinite": np.inf, "negative": -1e4}.items():
    broken = rgb.copy()
    broken[5, 7] = value
    exr(f"{name}.exr", {"RGB": broken})

(out / "picture.pfm").write_bytes(b"PF\n32 24\n-1.0\n" + rgb[::-1].astype("<f4").tobytes())
(out / "picture.depth.pfm").write_bytes(b"Pf\n32 24\n1.0\n" + depth[::-1].astype(">f4").tobytes())

exponent = np.frexp(rgb.max(2, keepdims=True))[1]
rgbe = np.concatenate([np.ldexp(rgb, 8 - exponent), exponent + 128], 2).astype(np.uint8)
header = b"#?RADIANCE\nEXPOSURE=2\nEXPOSURE=4\nFORMAT=32-bit_rle_rgbe\n\n-Y 24 +X 32\n"
(out / "radiance.hdr").write_bytes(header + rgbe.tobytes())

tifffile.imwrite(out / "float.tiff", rgb, photometric="rgb")
tifffile.imwrite(out / "alpha.tiff", np.dstack([rgb, np.ones_like(depth)]), photometric="rgb")
tifffile.imwrite(out / "planar.tiff", rgb.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
tifffile.imwrite(out / "sixteen.tiff", np.full((24, 32, 3), 32768, np.uint16), photometric="rgb")
save_file({"rgb": rgb, "depth": depth, "shifted": shifted}, out / "expected.safetensors")
