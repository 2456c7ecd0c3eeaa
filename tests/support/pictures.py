"""Images and PDFs as cameras and scanners write them."""

import io
import random

import pillow_heif
import pypdf
from PIL import ExifTags, Image, PngImagePlugin

SECRET = "plot-7-north"
XMP = f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{SECRET}</x:xmpmeta>'.encode()


def sheet(size=(60, 40), colour="white"):
    """Its top left quarter is red, which tells which way up it is."""
    image = Image.new("RGB", size, colour)
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    return image


def noise(size, seed=0):
    return Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1]))


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def photo(kind, *, sideways=False):
    """`sheet`, with the secret wherever the format can hold it."""
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = SECRET
    exif[ExifTags.Base.Orientation] = 6 if sideways else 1
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = SECRET.encode()
    text = PngImagePlugin.PngInfo()
    text.add_text("Title", SECRET)
    options = {"JPEG": {"comment": SECRET}, "PNG": {"pnginfo": text}, "GIF": {"comment": SECRET}}
    stored = sheet().rotate(90, expand=True) if sideways else sheet()
    data = saved(stored, kind, exif=exif.tobytes(), xmp=XMP, **options.get(kind, {}))
    return data + SECRET.encode() if kind in ("JPEG", "PNG") else data


def pages(kind, *images, **options):
    return saved(images[0], kind, save_all=True, append_images=images[1:], **options)


def blank_pdf(count, size=(72, 72), **encryption):
    writer = pypdf.PdfWriter()
    for _ in range(count):
        writer.add_blank_page(*size)
    if encryption:
        writer.encrypt(**encryption)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def red_corners(image):
    """Which of top left, top right, bottom left and bottom right are red."""
    image, (width, height) = image.convert("RGB"), image.size
    points = [(x * width // 4, y * height // 4) for y in (1, 3) for x in (1, 3)]
    return [red > 200 and green < 70 for red, green, _ in map(image.getpixel, points)]


UPRIGHT = [True, False, False, False]
