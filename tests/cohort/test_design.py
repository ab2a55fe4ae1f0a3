"""Designs, from sheets as people write them."""

import pytest

import levelgate as lg


def compared(found):
    return [one.name for one in found.design.comparisons]


def test_a_sheet_needs_only_files(study):
    found = study()
    assert found.samples.rows[0].subject == "0.fcs" and "no sample has" in found.why_no_classifier
    assert "the same Condition" in study(Condition="a|a|").design.why_no_tests


@pytest.mark.parametrize(
    ("settings", "contrasts", "classes"),
    [
        ({}, ["CD vs healthy", "UC vs healthy", "UC vs CD"], ["healthy", "CD", "UC"]),
        ({"reference": "uc"}, ["healthy vs UC", "CD vs UC"], ["UC", "healthy", "CD"]),
        ({"positive": "CD"}, ["CD vs not CD"], ["not CD", "CD"]),
        ({"positive": "CD", "reference": "UC"}, ["healthy vs UC", "CD vs UC"], ["UC", "CD"]),
    ],
)
def test_several_groups(study, settings, contrasts, classes):
    found = study(Group="|".join(["UC", "CD", "healthy"] * 3), **settings)
    assert (compared(found), found.classes.names) == (contrasts, classes)


@pytest.mark.parametrize(
    "pair",
    ["WT|KO", "no_relapse|relapse", "unstimulated|LPS", "before|after", "0|1", "-|+", "no|yes"],
)
def test_the_baseline_is_known_by_its_name(study, pair):
    baseline, other = pair.split("|")
    assert compared(study(Condition=f"{other}|{pair}")) == [f"{other} vs {baseline}"]


def test_small_groups_are_tested_but_not_trained_on(study):
    assert "needs 3 subjects" in study(Condition="a|a|b|b").why_no_classifier
    found = study(Condition="a|a|a|b|b|b|c|c")
    assert len(compared(found)) == 3 and found.classes.names == ["a", "b"]


def test_a_subject_in_two_conditions_is_paired_and_never_pooled(study):
    for settings in {"Condition": "a|b|a|b|b"}, {"Drug": "a|b|a|b|b", "outcome": "drug"}:
        found = study(Subject="1|1|2|2|2", **settings)
        assert [len(one.files) for one in found.samples.members("1")] == [1, 1, 1, 2]
        assert "2 subjects" in found.design.describe()[-1]
    with pytest.raises(lg.InputError, match="differs between its tubes"):
        study(Subject="1|1", Tube="x|y", Condition="a|b")


def test_pairing_leaves_the_visits_and_unknown_conditions_as_they_are(study):
    sheet = {"Subject": "1|1|1|1|2|2", "Visit": "0|0|7|7|14|14", "Condition": "a|b|a|b|a|?"}
    assert [row.condition for row in study(**sheet).samples.rows] == [*"abab", "", "a"]
    assert set(study(**sheet, outcome="visit").design.outcome.values.values()) == {0, 7, 14}


@pytest.mark.parametrize(
    "cells", ["0|2.5|10|", "0|2,5|10|NA", "0 mg|2.5mg|10 MG|-", "0.0|2.5e0|+10|unknown"]
)
def test_numbers(study, cells):
    design = study(Dose=cells, outcome="dose").design
    assert design.kind == "number" and list(design.outcome.values.values()) == [0, 2.5, 10]
    assert design.notes == ["Left out of the tests, for lack of Dose: 3.fcs."]


def test_numbers_that_are_names(study):
    codes = "1|2|3|1|2|3"
    assert study(Group=codes).design.kind == "groups"
    assert study(Time="30 s|2 min|5 min|30 s", outcome="time").design.kind == "groups"
    assert study(Change="10|10|-10|3", outcome="change").design.kind == "number"
    assert compared(study(Dose=codes, outcome="Dose", reference=1)) == ["2 vs 1", "3 vs 1"]
    design = study(Group="a|a|a|b|b|b", Pen=codes, Age=codes, adjust="pen, age").design
    assert [one.is_numeric for one in design.covariates] == [False, True]


@pytest.mark.parametrize(
    "cells", ["1|0", "TRUE|FALSE", "yes|no", "Dead|Alive", "relapse|no_relapse"]
)
def test_events(study, cells):
    design = study(Days="5|9", Status=cells, outcome={"time": "days", "event": "status"}).design
    assert design.kind == "time" and list(design.events.values.values()) == [1, 0]


def test_the_batch_is_adjusted_for_unless_told_otherwise(study):
    sheet = {"Group": "a|b|a|b", "Batch": "1|1|2|", "Sex": "F|m|M|"}
    design = study(**sheet).design
    assert [one.name for one in design.covariates] == ["Batch"] and "3.fcs" in design.notes[0]
    assert study(**sheet, adjust=["sex"]).design.notes == [
        "Left out of the tests, for lack of Sex: 3.fcs.",
        "The sheet has batches, which `adjust` leaves out.",
    ]
    assert not study(**sheet, adjust=[]).design.covariates


def test_an_excluded_row_is_named_and_nothing_else(study):
    found = study(Group="AML|AML|ALM|b|b|b|b", Exclude="|no|clog|FALSE|x|0|1")
    assert [row.file[0] for row in found.samples.rows] == list("0135")
    assert found.design.notes == ["Excluded in the sheet: 2.fcs, 4.fcs, 6.fcs."]


TIME = {"time": "Days", "event": "Status"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"Dose": "1|2|3", "outcome": "dosis"}, "`outcome` names 'dosis'.*Dose"),
        ({"Group": "a|b", "adjust": ["age"]}, "`adjust` names 'age'"),
        ({"Group": "a|b", "adjust": ["group"]}, "the outcome"),
        ({"Group": "a|b", "reference": "c"}, "which nobody has"),
        ({"Age": "31|42|53|64|75|>89", "outcome": "age"}, "also '>89' .5.fcs"),
        ({"Dose": "1,000|2,500|10", "outcome": "dose"}, "decimals or thousands"),
        ({"Days": "5|9", "Status": "1|2", "outcome": TIME}, "Write 1 where the event"),
        ({"Days": "2031-01-02|2031-05-06", "Status": "1|0", "outcome": TIME}, "Dates will not"),
        ({"Subject": "1|1", "Days": "5|9", "Status": "1|1", "outcome": TIME}, "one time"),
        ({"Days": "5|9", "outcome": {"time": "Days"}}, "^The setting `outcome.event` is missing"),
        ({"Dose": "0|100|500|5k", "outcome": "dose"}, "plain numbers, but also '5k'"),
        ({"Days": "1.043|917", "Status": "1|0", "outcome": TIME}, "decimals or thousands"),
        ({"Days": "5|9", "Censored": "1|0", "outcome": TIME | {"event": "censored"}}, "not seen"),
        ({"Exclude": "yes|yes"}, "leaves out every row"),
    ],
)
def test_faults_are_named(study, given, message):
    with pytest.raises(lg.InputError, match=message):
        study(**given)
