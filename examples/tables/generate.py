"""Make up two surveys of the cracks in twelve walls. Writes scans/, master.csv and regions.csv."""

import csv
import random
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFont

HERE = Path(__file__).parent
SEED = 1
WALLS = 12
YEARS = (2023, 2025)
COLUMNS = {
    "along": "Along (m)",
    "bottom": "Bottom (cm)",
    "top": "Top (cm)",
    "width": "Width (mm)",
    "damp": "Damp?",
}
SIZE = (640, 460)
EDGES = (30, 90, 195, 305, 405, 520, 610)
TABLE_TOP, ROW_HEIGHT, ROWS = 112, 38, 6
OFFICE = (30, 384, 610, 446)


@dataclass
class Reading:
    crack: str
    true: dict[str, str]
    slips: dict[str, str] = field(default_factory=dict)
    """What the sheet says instead."""


def survey(chance):
    """Each year's readings of one wall. Its last crack may be new in the second year."""
    # Cracks lie 0.4 m apart or more, and readings stray by 0.05 m at most, so one match is right.
    places = chance.sample(range(120, 1150, 40), chance.randint(4, ROWS))
    readings = {year: [] for year in YEARS}
    for crack, place in zip("ABCDEF", places, strict=False):
        bottom, length, width = chance.randint(5, 110), chance.randint(25, 120), chance.randint(11, 34)
        is_new = place == places[-1] and chance.random() < 0.5
        for year in YEARS[is_new:]:
            true = {
                "along": f"{(place + chance.randint(-5, 5)) / 100:.2f}",
                "bottom": str(bottom),
                "top": str(bottom + length),
                "width": f"{width / 10:.1f}",
                "damp": chance.choice(["yes", "no", "no"]),
            }
            readings[year].append(Reading(crack, true))
            length, width = length + chance.randint(0, 18), width + chance.randint(0, 8)
    for each in readings.values():
        chance.shuffle(each)
    return readings


def plant_error(reading, chance):
    """Each gives a value that cannot be right, and has one correction. Returns the office's remark."""
    true = reading.true
    reading.slips, remark = chance.choice(
        [
            ({"along": true["along"].replace(".", "")}, f"along is {true['along']}"),
            ({"width": true["width"].replace(".", "")}, f"width is {true['width']}"),
            ({"bottom": true["top"], "top": true["bottom"]}, "swap top, bottom"),
        ]
    )
    return remark


@cache
def font(size):
    return ImageFont.load_default(size)


def handwrite(page, x, y, text, chance):
    """Each character has a size, a lean and a height of its own. Returns the box around the ink."""
    ink = Image.new("L", page.size)
    x, y = x + chance.randint(0, 12), y + chance.randint(-2, 2)
    for character in text:
        face = font(2 * chance.randint(20, 24))
        tile = Image.new("L", (80, 80))
        ImageDraw.Draw(tile).text((20, 56), character, 255, face, "ls", stroke_width=0.5)
        tile = tile.rotate(chance.uniform(-16, 4), Image.Resampling.BICUBIC, center=(30, 48)).reduce(2)
        ink.paste(255, (round(x) - 10, y - 28 + chance.randint(-1, 1)), tile)
        x += face.getlength(character) / 2 + chance.uniform(0, 2)
    page.paste(ImageChops.darker(page, ImageChops.invert(ink)))
    return ink.getbbox()


def blank_form():
    page = Image.new("L", SIZE, 255)
    draw = ImageDraw.Draw(page)
    draw.text((30, 18), "RETAINING WALL CRACK SURVEY", 0, font(19))
    draw.text((30, 88), "Walls are 12 m long. The width gauge reads up to 5.0 mm.", 0, font(13))
    for x, label in ((30, "Wall"), (330, "Year")):
        draw.text((x, 58), label, 0, font(15))
        draw.line((x + 40, 76, x + 220, 76), 170)
    lines = [TABLE_TOP, *(TABLE_TOP + 30 + ROW_HEIGHT * row for row in range(ROWS + 1))]
    for y in lines:
        draw.line((EDGES[0], y, EDGES[-1], y), 170)
    for x, title in zip(EDGES, ["No.", *COLUMNS.values(), ""], strict=True):
        draw.line((x, lines[0], x, lines[-1]), 170)
        draw.text((x + 8, TABLE_TOP + 7), title, 0, font(14))
    draw.rectangle(OFFICE, outline=170)
    draw.text((OFFICE[0] + 8, OFFICE[1] + 5), "Office use", 0, font(13))
    return page


def filled_form(wall, year, readings, chance):
    """The page, and the box around the office's correction if it has one."""
    page, remark_box = blank_form(), None
    handwrite(page, 80, 71, wall, chance)
    handwrite(page, 380, 71, str(year), chance)
    if chance.random() < 0.5:
        number = chance.randrange(len(readings))
        remark = f"no. {number + 1}: {plant_error(readings[number], chance)}"
        remark_box = handwrite(page, chance.randint(130, 290), chance.randint(418, 428), remark, chance)
    for number, reading in enumerate(readings, 1):
        cells = [str(number), *(reading.true | reading.slips).values()]
        for x, cell in zip(EDGES, cells, strict=False):
            handwrite(page, x + 10, TABLE_TOP + 19 + ROW_HEIGHT * number, cell, chance)
    return page, remark_box


def save_scan(page, path):
    """In four greys, which keeps the files small."""
    scan = page.point(lambda shade: round(shade / 85))
    scan.putpalette([shade for shade in (0, 85, 170, 255) for _ in "RGB"])
    scan.save(path, optimize=True)


def save_table(name, header, rows):
    with (HERE / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def main():
    chance, master, regions = random.Random(SEED), [], []
    (HERE / "scans").mkdir(exist_ok=True)
    for wall in (f"W{number:02}" for number in range(1, WALLS + 1)):
        for year, readings in survey(chance).items():
            page, remark_box = filled_form(wall, year, readings, chance)
            name = f"{wall}_{year}.png"
            save_scan(page, HERE / "scans" / name)
            if remark_box:
                left, top, right, bottom = remark_box
                regions.append([name, "cover", left - 5, top - 5, right - left + 10, bottom - top + 10])
            for each in sorted(readings, key=lambda reading: reading.crack):
                master.append([wall, year, each.crack, *each.true.values(), *map(each.slips.get, COLUMNS)])
    literals = [f"{column}_literal" for column in COLUMNS]
    save_table("master.csv", ["wall", "year", "crack", *COLUMNS, *literals], master)
    regions.append(["*.png", "keep", 0, 0, SIZE[0], OFFICE[1]])
    save_table("regions.csv", ["file", "kind", "x", "y", "width", "height"], regions)


if __name__ == "__main__":
    main()
