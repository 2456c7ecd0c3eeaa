import json
import os
import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, PngImagePlugin

import ownbench

SIZE = (400, 300)
RED = (200, 0, 0)
COVER = {"x": 40, "y": 240, "width": 120, "height": 30}
REDACT = ("suite", "redact", "scans", "--regions", "regions.yaml", "--out", "out")


def sheet(label, *, secret=False, note=False):
    """A ruled form with figures above y=200, and perhaps writing where `COVER` falls."""
    page = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(page)
    for y in range(20, 300, 26):
        draw.line((0, y, 400, y + 2), "grey")
    for y in range(24, 190, 26):
        draw.text((20, y), f"{label} 12.5 40.1 7.75 18.0 3.2 66.1 9.4", "navy", font_size=16)
    if secret:
        draw.rectangle((40, 240, 159, 269), RED)
    if note:
        draw.text((45, 245), "needed 4.5", "#b0b0b0", font_size=18)
    return page


def save(project, name, page, **options):
    page.save(project.write(f"scans/{name}", b""), **options)


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def shows_secret(path):
    return (abs(pixels(path) - RED).sum(2) < 120).any()


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copies(project, *arguments, status=0):
    return {copy["file"]: copy for copy in project.json(*REDACT, *arguments, status=status)["copies"]}


@pytest.fixture
def scans(project):
    save(project, "a.png", sheet("a", secret=True))
    save(project, "b.png", sheet("b"))
    project.write("regions.yaml", [{"file": "a.png", **COVER}])
    return project


@pytest.fixture
def many(project):
    """Sheets 0 to 5 have real boxes, each drawn for itself, and 6 to 17 have none."""
    chance, regions = random.Random(1), []
    for number in range(18):
        save(project, f"{number}.png", sheet(number))
    for number in range(6):
        for x in (30, 220)[: 1 + number % 2]:
            box = {"x": x + chance.randrange(30), "y": 230, "width": chance.randrange(80, 130), "height": 30}
            regions.append({"file": f"{number}.png", "colour": ("black", "#224466")[number % 2], **box})
    project.write("regions.yaml", regions)
    return project


def test_a_region_is_covered_and_nothing_else_changes(scans):
    originals = contents(scans.root / "scans")
    assert "1 redacted, 1 with decoys" in scans.cli(*REDACT).stdout
    for name in ("a.png", "b.png"):
        expected = pixels(f"scans/{name}")
        expected[240:270, 40:160] = 0
        assert (pixels(f"out/{name}") == expected).all()
    assert contents(scans.root / "scans") == originals


def test_the_record_is_kept_outside_the_copies(scans):
    result = scans.json(*REDACT)
    assert contents(scans.root / "out").keys() == {"a.png", "b.png"}
    assert json.loads((scans.root / result["record"]).read_text()) == result
    assert [copy["treatment"] for copy in result["copies"]] == ["real", "decoy"]
    assert "goes to models" in scans.refusal(*REDACT, "--record", "out/record.json")
    assert "not a record" in scans.refusal(*REDACT, "--record", "regions.yaml")


@pytest.mark.parametrize(
    "table",
    [
        "file,x,y,width,height\na.png,40,240,120,30",
        "Glob;Left;Top;W;H;Why\nA.*;0,1;0,8;0,3;0,1;a name",
        "file\tpage\tx\ty\twidth\theight\nscans/a.png\t1\t10%\t240px\t30 %\t30",
    ],
)
def test_regions_may_be_a_table_in_pixels_or_shares(scans, table):
    done = ownbench.redact("scans", regions=scans.write("regions.csv", table), out="out")
    assert [(box.x, box.y, box.width, box.height) for box in done.copies[0].boxes] == [(40, 240, 120, 30)]


@pytest.mark.parametrize(
    ("row", "told"),
    [
        ("c.png,,1,2,30,40", "matches no image"),
        ("b.png,,390,2,30,40", "400 by 300"),
        ("b.png,,0.5,0.5,0.6,0.1", "outside b.png"),
        ("b.png,2,1,2,30,40", "no page 2"),
        ("b.png,0,1,2,30,40", "1 or more"),
        ("b.png,,0.5,2,30,40", "50% or 0.5px"),
        ("b.png,,-4,2,30,40", 'x is "-4"'),
        ("b.png,,1,2,0,40", "empty"),
        ("b.png,,,,,", 'no "x"'),
        (",,1,2,30,40", 'no "file"'),
    ],
)
def test_a_bad_region_names_its_line_and_nothing_is_written(scans, row, told):
    scans.write("regions.csv", f"file,page,x,y,width,height\na.png,,40,240,120,30\n{row}\n")
    before = sorted(scans.root.rglob("*"))
    line = scans.refusal(*REDACT, "--regions", "regions.csv")
    assert line.startswith("regions.csv:3: ")
    assert told in line
    assert sorted(scans.root.rglob("*")) == before


def test_a_damaged_image_stops_everything(scans):
    scans.write("scans/c.png", (scans.root / "scans/b.png").read_bytes()[:2000])
    assert scans.refusal(*REDACT).startswith("scans/c.png: ")
    assert not (scans.root / "out").exists()


def test_decoys_are_drawn_from_the_real_boxes(many):
    made = copies(many).values()
    real, decoys = ([c["boxes"] for c in made if c["treatment"] == kind] for kind in ("real", "decoy"))
    assert (len(real), len(decoys)) == (6, 12)

    def habits(pages):
        return {(len(boxes), box["colour"], box["y"], box["height"]) for boxes in pages for box in boxes}

    assert habits(decoys) == habits(real) == {(1, "#000000", 230, 30), (2, "#224466", 230, 30)}
    assert all(74 <= box["width"] <= 136 for boxes in decoys for box in boxes)
    assert sum(boxes in real for boxes in decoys) <= 1


def test_the_same_seed_gives_the_same_bytes_and_a_new_sheet_changes_no_other(many):
    many.cli(*REDACT)
    first = contents(many.root / "out")
    save(many, "00.png", sheet("new"))
    many.cli(*REDACT, "--out", "again")
    assert first.items() < contents(many.root / "again").items()
    many.cli(*REDACT, "--seed", 1)
    assert not first.items() <= contents(many.root / "out").items()


def test_a_decoy_moves_off_faint_writing(scans):
    save(scans, "b.png", sheet("b", note=True))
    assert copies(scans)["b.png"]["treatment"] == "moved_decoy"
    before = pixels("scans/b.png")
    hidden = before[(pixels("out/b.png") != before).any(2)]
    assert len(hidden) == 120 * 30
    assert set(map(tuple, hidden)) == {(255, 255, 255), (128, 128, 128)}


def test_the_user_says_where_decoys_may_and_may_not_go(scans):
    save(scans, "c.png", sheet("c", note=True))
    regions = [
        {"file": "a.png", **COVER},
        {"file": "b.png", "kind": "keep", "x": 0, "y": 0, "width": 0.5, "height": 1},
        {"file": "c.png", "kind": "allow", **COVER},
    ]
    scans.write("regions.yaml", regions)
    made = copies(scans)
    assert made["b.png"]["boxes"][0]["x"] >= 200
    assert made["c.png"]["boxes"] == made["a.png"]["boxes"]


def test_a_page_with_no_room_is_reported_unless_it_is_a_photo(scans):
    noise = np.random.default_rng(0).integers(0, 255, (300, 400, 3), np.uint8)
    save(scans, "photos/1.jpg", Image.fromarray(noise))
    assert "photos/1.png" in scans.cli(*REDACT, status=3).stdout
    scans.write("regions.yaml", [{"file": "a.png", **COVER}, {"file": "photos/*", "kind": "photo"}])
    assert copies(scans)["photos/1.png"]["boxes"] == []


@pytest.mark.parametrize("format", ["png", "jpg"])
def test_every_copy_is_upright_encoded_alike_and_bare(project, format):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x010E: "a caption"})
    text.add_text("Comment", "a caption")
    save(project, "a.jpg", sheet("a", secret=True).rotate(90, expand=True), exif=exif, quality=95)
    save(project, "b.png", sheet("b").convert("P"), pnginfo=text, dpi=(300, 300))
    unseen = sheet("c").convert("RGBA")
    unseen.paste((*RED, 0), (200, 200, 300, 280))
    save(project, "c.png", unseen)
    project.write("regions.yaml", [{"file": "a.jpg", "x": 36, "y": 236, "width": 128, "height": 38}])
    project.cli(*REDACT, "--format", format)
    traits = set()
    for name in "abc":
        path = project.root / f"out/{name}.{format}"
        with Image.open(path) as image:
            traits.add((image.size, image.mode, str(image.info), path.stat().st_mtime_ns))
        assert not shows_secret(path)
        assert b"caption" not in path.read_bytes()
    assert [(size, mode) for size, mode, *_ in traits] == [(SIZE, "RGB")]


@pytest.mark.parametrize("ending", ["tif", "pdf"])
@pytest.mark.parametrize(("page", "shown"), [(None, [False, False]), (2, [True, False])])
def test_each_page_becomes_an_image_and_a_region_is_on_all_unless_one_is_named(project, ending, page, shown):
    save(project, f"a.{ending}", sheet(1, secret=True), save_all=True, append_images=[sheet(2, secret=True)])
    region = {"file": f"*.{ending}", "page": page, "x": 0.08, "y": 0.78, "width": 0.34, "height": 0.14}
    project.write("regions.yaml", [region])
    assert list(copies(project)) == ["a/page-001.png", "a/page-002.png"]
    assert [shows_secret(f"out/a/page-00{number}.png") for number in (1, 2)] == shown


def test_a_suite_stands_for_its_tasks_files(scans):
    save(scans, "unused.png", sheet("c"))
    tasks = [{"id": name, "prompt": "Sum?", "answer": 1, "files": [f"scans/{name}.png"]} for name in "ab"]
    scans.write("evals/tasks/sheets.yaml", tasks)
    scans.cli("suite", "redact", "--regions", "regions.yaml", "--out", "out")
    assert contents(scans.root / "out").keys() == {"a.png", "b.png"}


def test_copies_inside_the_source_are_not_taken_for_originals(scans):
    for _ in range(2):
        assert list(copies(scans, "--out", "scans/out")) == ["a.png", "b.png"]


@pytest.mark.parametrize("trap", ["same", "parent", "linked out", "linked copy", "linked original", "hard"])
def test_originals_are_never_written_over(scans, trap):
    root, out = scans.root, {"same": "scans", "parent": "."}.get(trap, "out")
    if trap == "linked out":
        (root / "out").symlink_to("scans")
    elif out == "out":
        (root / "out").mkdir()
    if trap == "linked copy":
        (root / "out/a.png").symlink_to(root / "scans/a.png")
    if trap == "linked original":
        (root / "scans/a.png").rename(root / "out/a.png")
        (root / "scans/a.png").symlink_to(root / "out/a.png")
    if trap == "hard":
        os.link(root / "scans/a.png", root / "out/a.png")
    before = contents(root)
    scans.refusal(*REDACT, "--out", out)
    assert contents(root) == before


def test_a_second_run_removes_its_own_stale_copies_and_names_other_files(scans):
    scans.cli(*REDACT)
    scans.write("out/mine.txt", "keep me")
    assert "mine.txt" in scans.cli(*REDACT, "--format", "jpg").stdout
    assert contents(scans.root / "out").keys() == {"a.jpg", "b.jpg", "mine.txt"}


def test_names_that_could_mean_two_files_are_refused(scans):
    save(scans, "a.jpg", sheet("a"))
    assert "Rename one" in scans.refusal(*REDACT)
    for year in (2023, 2024):
        save(scans, f"{year}/c.png", sheet(year))
    scans.write("regions.yaml", [{"file": "c.png", **COVER}])
    assert "2023/c.png or 2024/c.png" in scans.refusal(*REDACT)


def test_linked_folders_are_read_and_an_uncovered_twin_is_pointed_out(scans):
    scans.write("elsewhere/twin.png", (scans.root / "scans/a.png").read_bytes())
    (scans.root / "scans/more").symlink_to(scans.root / "elsewhere")
    (scans.root / "scans/loop").symlink_to(scans.root / "scans")
    result = scans.json(*REDACT)
    assert [copy["file"] for copy in result["copies"]] == ["a.png", "b.png", "more/twin.png"]
    assert "what that one hides: more/twin.png" in result["notes"][0]
