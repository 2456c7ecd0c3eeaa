from pathlib import PurePosixPath

import pytest

from ownbench.suites.scan_names import ScanNames

PLOTS = [str(number) for number in range(1, 47)]


@pytest.mark.parametrize(
    ("path", "owners"),
    [
        ("plot_07_back", ["7"]),
        ("007", ["7"]),
        ("Plot 3 (7)", ["3"]),
        ("sheet 7 page 2", ["7"]),
        ("plot7_01", ["7"]),
        ("2_plot_7", ["7"]),
        ("2023-03-04 sheet 7", ["7"]),
        ("2023-03-04/7/01", ["7"]),
        ("plot 50 sheet 2", []),
        ("IMG_0007", []),
        ("IMG_2031 (2)", []),
        ("index/page-001", []),
        ("plot 7 and 17", ["7", "17"]),
        ("sheet 7_2", ["7", "2"]),
    ],
)
def test_pages_copies_dates_and_padding_do_not_hide_an_id(path, owners):
    assert ScanNames(PLOTS, "plot_id").owners(PurePosixPath(path).parts) == owners


@pytest.mark.parametrize(
    ("ids", "column", "name", "owner"),
    [
        (["7", "07"], "plot", "07_a", "07"),
        (["6-047", "6-47A"], "plant", "6-47 front", "6-047"),
        (["1", "2"], "page", "page 2", "2"),
        (["2023-03-04"], "day", "log 2023-03-04", "2023-03-04"),
        (["IMG_0007"], "photo", "IMG_0007", "IMG_0007"),
        (["plot 7"], "plot", "plot 7 back", "plot 7"),
        (["plot 7"], "plot", "back of plot 7", "plot 7"),
    ],
)
def test_ids_may_look_like_those_themselves(ids, column, name, owner):
    assert ScanNames(ids, column).owners([name]) == [owner]
