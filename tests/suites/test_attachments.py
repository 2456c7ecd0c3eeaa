import glob
import json
import struct
import zlib

import pytest

from ownbench.errors import InputError
from ownbench.harnesses import prompt_keys
from ownbench.records import Config
from tests.support.agents import grades, passers
from tests.support.pictures import blank_pdf, noise, pages, photo, saved, sheet
from tests.support.shop import FIX

PNG = saved(sheet())


def task(files, **fields):
    return {"prompt": "Read these.", "answer": "7", "files": files, **fields}


def names(suite):
    return [file.name for file in suite.tasks[0].files]


def test_files_folders_and_globs_come_in_the_order_written_and_then_counted(project, load):
    for name in ("photos/10.png", "photos/2.png", "photos/.DS_Store", "photos/old/1.png", "b [1].png"):
        project.write(name, PNG)
    project.write("tasks/notes.txt", "beside the task")
    project.write("notes.txt", "at the root")

    suite = load("tasks/a.yaml", task(["b [1].png", "photos/", "*.txt", "photos/2.png"]))

    assert names(suite) == ["b [1].png", "photos/2.png", "photos/10.png", "photos/old/1.png", "notes.txt"]
    assert suite.info.files["tasks/notes.txt"] == suite.tasks[0].files[-1].content


def test_names_hold_nothing_of_this_machine_and_stay_inside_a_workspace(project, load):
    far = [project.write(f"scans [a]/{year}/a.png", PNG) for year in (2019, 2020)]
    project.write("near.png", PNG)

    suite = load("tasks/a.yaml", task([*(glob.escape(str(path)) for path in far), "../near.png"]))

    assert names(suite) == ["2019/a.png", "2020/a.png", "near.png"]


def test_a_header_shares_files_and_a_column_lists_them(project, load):
    project.write("a.png", PNG)
    project.write("b.png", PNG)
    project.write("rows.csv", 'prompt,answer,files\np,1,b.png|a.png\nq,1,"[""b.png""]"\nr,1,\n')

    suite = load("suite.yaml", {"from": "rows.csv", "files": "a.png"})

    assert [[file.name for file in each.files] for each in suite.tasks] == [
        ["b.png", "a.png"],
        ["b.png"],
        ["a.png"],
    ]


def test_a_converted_file_is_named_for_what_it_has_become(project, load):
    project.write("in/IMG_1.HEIC", photo("HEIF"))
    project.write("in/IMG_1.jpg", photo("JPEG"))
    project.write("in/misnamed.jpg", PNG)
    project.write("in/scan.tif", pages("TIFF", sheet(), sheet((30, 50))))

    suite = load("a.yaml", task("in"))

    expected = ["IMG_1.jpg", "IMG_1-2.jpg", "misnamed.png", "scan-page-1.png", "scan-page-2.png"]
    assert names(suite) == [f"in/{name}" for name in expected]
    assert suite.tasks[0].files[-1].sizes == ((30, 50),)


def test_opaque_names_and_their_order_do_not_depend_on_the_real_names(project, load):
    first, second = saved(sheet(colour="blue")), saved(sheet(colour="green"))
    for folder, contents in {"x": (first, second), "y": (second, first)}.items():
        project.write(f"{folder}/dead.png", contents[0])
        project.write(f"{folder}/living.png", contents[1])

    x, y = (load("a.yaml", task(folder, opaque_names=True)) for folder in "xy")

    assert names(x) == ["file-1.png", "file-2.png"]
    assert x.info.version == y.info.version


def test_a_changed_file_is_another_task_but_a_touched_one_is_not(project, load):
    def identity(content):
        project.write("a.png", content)
        tasks = load("a.yaml", task("a.png")).tasks
        return tasks[0].id, prompt_keys(tasks, Config(name="any"))

    first, other, again = identity(PNG), identity(saved(sheet(colour="blue"))), identity(PNG)

    assert first == again
    assert first[0] != other[0]
    assert first[1] != other[1]


def cut(data):
    return data[: len(data) * 2 // 3]


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 12_000, 8, 0, 0, 0, 0)
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


BAD = {
    "empty.png": (lambda: b"", "is empty"),
    "blank.txt": (lambda: b" \n", "is empty"),
    "page.png": (lambda: b"<html>Not found</html>", "is not an image"),
    "pointer.jpg": (lambda: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    **{
        f"cut.{kind.lower()}": (lambda kind=kind: cut(saved(noise((64, 64)), kind)), "cut short")
        for kind in ("JPEG", "PNG", "WEBP", "TIFF", "HEIF", "GIF", "BMP", "PDF")
    },
    "last-page.tiff": (lambda: cut(pages("TIFF", sheet(), noise((64, 64)))), "cut short"),
    "last-page-packed.tiff": (
        lambda: cut(pages("TIFF", sheet(), noise((64, 64)), compression="tiff_lzw")),
        "cut short",
    ),
    "progressive.jpg": (lambda: saved(noise((64, 64)), "JPEG", progressive=True)[:-200], "cut short"),
    "huge.png": (huge_png, "120 million pixels"),
    "long.pdf": (lambda: blank_pdf(501), "more than 500 pages"),
    "locked.pdf": (lambda: blank_pdf(1, user_password="x"), "needs a password"),
    "bytes.txt": (lambda: b"\x81\x8d\x90\x9d", "UTF-8"),
}


@pytest.mark.filterwarnings("ignore:Image size", "ignore:Corrupt EXIF")
@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_by_name(project, load, name):
    content, problem = BAD[name]
    project.write(f"scans/{name}", content())

    with pytest.raises(InputError, match=f"^scans/{name}: .*{problem}"):
        load("a.yaml", task("scans"))


def test_a_file_past_the_byte_limit_is_refused(project, load):
    with project.write("big.png", PNG).open("ab") as file:
        file.truncate(101 << 20)

    with pytest.raises(InputError, match="more than 100 MiB"):
        load("a.yaml", task("big.png"))


@pytest.mark.parametrize(
    ("entry", "problem"),
    [("b.png", "is not there"), ("*.png", "matches no file"), ("bare", "holds no files"), ("", "no name")],
)
def test_an_entry_that_gives_no_file_is_refused(project, load, entry, problem):
    project.write("bare/.keep", "")

    with pytest.raises(InputError, match=rf"^a.yaml:3: .*{problem}"):
        load("a.yaml", task([entry]))


@pytest.mark.parametrize(
    ("entry", "problem"),
    [("*.py", "check.py, which the task is graded"), ("copies", "a copy of"), ("*.yaml", "are written")],
)
def test_files_cannot_sweep_up_the_answer(project, load, entry, problem):
    for name in ("check.py", "copies/same.txt"):
        project.write(name, "print(1)")

    with pytest.raises(InputError, match=problem):
        load("a.yaml", task(entry, grader={"script": "check.py"}))


def test_a_golden_task_is_graded_though_the_agent_changes_one_of_its_files(shop):
    shop.project.write("evals/ticket.txt", "The total is wrong.\n")
    shop.task(files="evals/ticket.txt", opaque_names=True)

    found = grades(shop.project, {"tidy": f"grep -q wrong file-1.txt && {FIX}; echo Done >> file-1.txt"})

    assert passers(found) == {"tidy"}


@pytest.mark.parametrize("tasks", ["tasks.csv", "tasks.json", "tasks.yaml"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "year,height\n2023,1\n"),
        ("a.csv", "question,answer\nIs this a task?,no\n"),
        ("a.json", '{"from": "a sender"}'),
        ("a.json", "{broken"),
        ("a.yaml", "port: 80"),
    ],
)
def test_a_tasks_file_in_the_suites_folder_is_not_read_as_tasks(project, load, tasks, name, content):
    project.write(f"suite/{name}", content)
    as_csv, as_json = f"prompt,answer,files\np,7,{name}\n", json.dumps([task([name])])
    project.write(f"suite/{tasks}", as_csv if tasks.endswith(".csv") else as_json)

    assert [each.files[0].name for each in load("suite").tasks] == [name]


def test_a_truth_in_the_suites_folder_is_not_blamed_for_a_slip_in_its_task(project, load):
    project.write("suite/a.json", '[{"arm": 1, "height": 2}]')
    with pytest.raises(InputError, match="If the file is not tasks, start its name"):
        load("suite")

    fields = {"prompt": "Read.", "grader": {"table": {"truth": "a.json", "kye": "arm"}}}
    project.write("suite/tasks.json", json.dumps([fields]))
    with pytest.raises(InputError, match='unknown key "kye"'):
        load("suite")

    project.write("suite/tasks.json", json.dumps([fields]).replace("kye", "key"))
    assert [each["ok"] for each in project.json("check", "suite")["tasks"]] == [True]
