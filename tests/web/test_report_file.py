from tests.support.boards import import_scores, passing

FILL = "text => getComputedStyle(text).fill"


def test_the_file_fits_a_phone_and_its_charts_follow_the_theme(project, browser):
    import_scores(project, {"a-long-name-" * 8: passing(30), "short": passing(20)}, {"short": 0.1})
    project.cli("report", "--html", "report.html")
    link = (project.root / "report.html").as_uri()
    phone, desk = browser.open(link, width=390, dark=True), browser.open(link)
    light, dark = (tab.locator("#leaderboard svg text:visible", has_text="short") for tab in (desk, phone))

    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    assert (light.evaluate(FILL), dark.evaluate(FILL)) == ("rgb(26, 29, 36)", "rgb(231, 233, 238)")
    assert dark.bounding_box()["height"] >= 12
