import pytest

from tests.support.project import public_data


def agreement(project, text, *options):
    return project.json("review", "agreement", project.write("labels.csv", text), *options)


def test_the_agreement_of_pandalms_annotators_is_reproduced(project):
    found = project.json("review", "agreement", public_data("pandalm") / "labels.csv")
    assert [round(each["kappa"]["value"], 3) for each in found["pairs"]] == [0.852, 0.879, 0.862]
    gpt, panda = found["judges"]
    assert (gpt["missing"], gpt["unreadable"], panda["missing"]) == (25, {"garbage": 25}, 0)
    assert [each["items"] for each in gpt["against"][1:]] == [974] * 3


def test_an_unreadable_verdict_is_neither_a_tie_nor_a_disagreement(project):
    table = "id,Rater A,Rater B,GPT-4o\n1,1,1,1.0\n2,2,2,2\n3,0,0,Tie\n4,0,0,oops\n5,1,1,\n6,2,2,7\n7,1,2,1\n"
    found = agreement(project, table)
    (judge,) = found["judges"]
    assert judge["unreadable"] == {"oops": 1, "": 1, "7": 1}
    assert [(each["items"], each["same"]) for each in judge["against"]] == [(3, 1), (4, 1), (4, 0.75)]
    printed = project.cli("review", "agreement", "labels.csv").stdout
    for said in ("3 verdicts missing", "by their names: Rater A, Rater B", "read as 0", "no majority on 1"):
        assert said in printed
    assert agreement(project, table, "--same", "Oops=0")["judges"][0]["missing"] == 2


def test_a_verdict_that_no_person_gave_can_still_be_a_disagreement(project):
    (judge,) = agreement(project, "id,human,judge\n1,Pass,pass\n2,pass,FAIL\n3,,\n")["judges"]
    assert (judge["missing"], judge["against"][0]["same"]) == (0, 0.5)


def test_points_are_weighted_and_people_are_found_by_their_values(project):
    table = "model,ann,bo,llm_score,notes\na,2,3,1,x\nb,3,3,3,y\na,4,4,5,\nb,5,4,11,\na,2,2,2,\nb,n/a,5,5,\n"
    found = agreement(project, table + "Total,16,22,27,\n")
    assert (found["people"], found["scale"], found["judges"][0]["missing"]) == (["ann", "bo"], "points", 1)
    assert found["pairs"][0]["kappa"]["value"] == pytest.approx(1 - 0.4 / (1.36 + 0.56))
    chosen = agreement(project, table, "--human", "ANN", "--judge", "bo", "--scale", "labels")
    assert chosen["judges"][0]["against"][0]["kappa"]["value"] == pytest.approx((0.6 - 0.24) / 0.76)


@pytest.mark.parametrize(
    ("table", "options", "mend"),
    [
        ("rater1,rater2\n", [], "has no rows"),
        ("item,annotator,label\n1,ann,yes\n1,bo,no\n", [], "a column for each rater"),
        ("ann,bo\n1,2\n", ["--human", "anne"], 'Did you mean "ann"?'),
        ("ann,bo\n1,2\n", ["--human", "ann", "--judge", "ann"], "Choose one"),
        ("rater1,rater2\n1,2\n4,five\n", ["--scale", "points"], "labels.csv:3: rater2"),
        ("rater1,rater2\n1,2\n1,#REF!\n", [], "spreadsheet error"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_its_mend(project, table, options, mend):
    assert mend in project.refusal("review", "agreement", project.write("labels.csv", table), *options)
