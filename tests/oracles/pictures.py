"""Pictures as cameras and editors save them, each with what Pillow sees in it. Usage: pictures.py OUT"""

import sys
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps
from PIL.TiffImagePlugin import IFDRational

out = Path(sys.argv[1])
noise = np.random.default_rng(0).integers(0, 256, (6, 8, 3), dtype=np.uint8)
picture = Image.fromarray(noise).resize((160, 120), Image.Resampling.BICUBIC)


def save(name, image, **options):
    for folder in ("awkward", "seen"):
        (out / folder).mkdir(exist_ok=True)
    image.save(out / "awkward" / name, **options)
    ImageOps.exif_transpose(Image.open(out / "awkward" / name)).convert("RGB").save(out / "seen" / f"{name}.png")


for orientation in range(1, 9):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    save(f"turned-{orientation}.jpg", picture, exif=exif)
inks = np.array(picture.convert("CMYK"))
inks[..., 3] = np.arange(160)
save("cmyk.jpg", Image.frombytes("CMYK", picture.size, inks.tobytes()))
save("grey.jpg", picture.convert("L"))
save("progressive.JPG", picture, progressive=True)
save("grey-alpha.png", picture.convert("LA"))
save("palette.png", picture.convert("P"))
save("really-png.JPEG", picture, format="PNG")

for scene, extension in (("cat/one", "jpg"), ("dog/two", "png")):
    for iso, shutter, f_number in ((400, 60, 56), (100, 60, 56), (100, 4, 56), (100, 4, 110)):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif).update(
            {
                ExifTags.Base.ISOSpeedRatings: iso,
                ExifTags.Base.ExposureTime: IFDRational(1, shutter),
                ExifTags.Base.FNumber: IFDRational(f_number, 10),
            }
        )
        (out / "brackets" / scene).mkdir(parents=True, exist_ok=True)
        picture.save(out / "brackets" / scene / f"{shutter}-{iso}-{f_number}.{extension}", exif=exif.tobytes())
