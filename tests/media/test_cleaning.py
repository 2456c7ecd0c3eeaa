import io

import numpy as np
import pypdf
import pytest
from PIL import Image
from pypdf.generic import StreamObject

from ownbench import media
from tests.support.pictures import (
    SECRET,
    UPRIGHT,
    XMP,
    blank_pdf,
    noise,
    opened,
    pages,
    photo,
    red_corners,
    saved,
    sheet,
)


@pytest.fixture
def examined(project):
    return lambda data: media.examined(project.write("file", data))


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_photo_is_upright_and_says_nothing_of_itself(examined, kind, sideways):
    original = photo(kind, sideways=sideways)
    (file,) = examined(original)

    data = media.cleaned(file)

    assert SECRET.encode() in original
    assert SECRET.encode() not in data
    image = opened(data)
    assert not image.getexif()
    assert (image.size, red_corners(image)) == ((60, 40), UPRIGHT)
    assert (file.sizes, file.media_type) == ((image.size,), image.get_format_mimetype())


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {"progressive": True}),
        ("JPEG", {"restart_marker_blocks": 1}),
        ("JPEG", {"keep_rgb": True}),
        ("MPO", {"save_all": True, "append_images": [sheet()]}),
        ("PNG", {}),
        ("TIFF", {"compression": "tiff_lzw"}),
        ("WEBP", {}),
        ("GIF", {}),
    ],
)
def test_pixels_that_need_no_change_get_none(examined, kind, options):
    original = saved(noise((50, 30)), kind, **options)

    image = opened(media.cleaned(examined(original)[0]))

    assert image.convert("RGB").tobytes() == opened(original).convert("RGB").tobytes()
    assert getattr(image, "n_frames", 1) == 1


def test_every_page_of_a_tiff_is_kept_at_its_depth(examined):
    deep = Image.fromarray(np.full((4, 4), 4000, np.uint16))

    files = examined(pages("TIFF", sheet().convert("CMYK"), deep, sheet().convert("1")))

    colour, grey, fax = (opened(media.cleaned(file)) for file in files)
    assert (red_corners(colour), grey.getpixel((0, 0)), fax.mode) == (UPRIGHT, 4000, "1")


def test_a_cmyk_jpeg_keeps_its_colours(examined):
    image = opened(media.cleaned(examined(saved(sheet().convert("CMYK"), "JPEG"))[0]))

    assert (image.mode, red_corners(image)) == ("RGB", UPRIGHT)


def test_a_pdf_loses_its_own_metadata_and_that_of_its_scans(examined):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(pages("PDF", sheet(), sheet(), title=SECRET)))
    writer.xmp_metadata = XMP
    writer.add_metadata({"/Author": SECRET})
    writer.add_attachment("truth.csv", SECRET.encode())
    StreamObject.set_data(writer.pages[0].images[0].indirect_reference.get_object(), photo("JPEG"))
    writer.write(original := io.BytesIO())

    data = media.cleaned(examined(original.getvalue())[0])

    reader = pypdf.PdfReader(io.BytesIO(data))
    assert (reader.metadata, reader.xmp_metadata, dict(reader.attachments)) == (None, None, {})
    assert b"north" not in data
    assert [red_corners(page.images[0].image) for page in reader.pages] == [UPRIGHT, UPRIGHT]


def test_a_pdf_that_opens_without_a_password_is_unlocked(examined):
    (file,) = examined(blank_pdf(2, user_password="", owner_password="x"))

    assert not pypdf.PdfReader(io.BytesIO(media.cleaned(file))).is_encrypted


def test_a_file_that_changed_after_it_was_read_is_not_passed_off_as_the_old_one(examined):
    (file,) = examined(saved(noise((8, 8), seed=41)))
    examined(saved(sheet()))

    with pytest.raises(OSError, match="has changed"):
        media.cleaned(file)
