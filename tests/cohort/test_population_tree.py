"""The tree of populations: its parents and names, and what the analyst may do with them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import levelgate as lg
from benchmarks.null_designs import design_of
from levelgate.cohort.samples import VisitFiles
from levelgate.inference.tables import differences, parent_differences
from levelgate.io.source import Source
from levelgate.methods.fitting import fit
from levelgate.populations.counting import counts_table
from levelgate.populations.editing import edited, unapplied
from levelgate.populations.lineages import arranged
from levelgate.populations.names_file import GivenName, read_names
from levelgate.populations.naming import same_name
from levelgate.populations.profiles import Panel
from levelgate.populations.stability import overlaps, resampled, stabilities

MARKERS = ["CD45", "CD7", "CD3", "CD4", "CD8", "CD19", "CD45RA", "CD34", "SSC"]
PANEL = Panel("1", MARKERS, np.arange(9) == 8, np.zeros(9, bool), np.zeros(9), 9)
# Each kind's share, then its levels.
BLOOD = {
    "CD4 T": [0.35, 5, 3, 4, 4, 0, 0, 2, 0, 1],
    "CD8 T": [0.2, 5, 3, 4, 0, 4, 0, 2, 0, 1],
    "NK": [0.15, 5, 4.5, 0, 0, 0, 0, 2, 0, 1],
    "B": [0.12, 5, 0, 0, 0, 0, 4, 2, 0, 1],
    "granulocytes": [0.1, 4.5, 0, 0, 0, 0, 0, 2, 0, 5],
    "blasts": [0.08, 3.5, 0, 0, 0, 0, 0, 2, 4, 1],
}


def blood(seed, n=8000, **changed):
    rng, kinds = np.random.default_rng(seed), np.array(list((BLOOD | changed).values()))
    kind = rng.choice(len(kinds), n, p=kinds[:, 0] / kinds[:, 0].sum())
    spreads = np.where(np.array(MARKERS) == "CD45RA", 1.2, 0.3)
    return np.float32(kinds[kind, 1:] + rng.normal(0, spreads, (n, 9))), kind


def tree_of(events, seed=0):
    fitted = fit([events], "levelset", {}, 10**6, seed)
    return arranged(fitted, events, fitted.labels(events), PANEL)


EVENTS, KINDS = blood(0)
TREE = tree_of(EVENTS)


def names_of_kinds(tree, events=EVENTS, kinds=KINDS):
    numbers = tree.numbers(events)
    found = [np.bincount(numbers[kinds == at]).argmax() for at in range(len(BLOOD))]
    return dict(zip(BLOOD, map(tree.names.get, found), strict=True))


def parents(tree):
    return {node.name: tree.names[node.parent] for node in tree.shown}


def wishes(tree=TREE, **names):
    """Her names, by kind of cell or by suggested name."""
    prints = {node.name: node.fingerprint for node in tree.nodes}
    known = names_of_kinds(tree)
    return [GivenName(prints[known.get(old, old)], new) for old, new in names.items()]


def edit(names=(), divide=None, tree=TREE):
    return edited(tree, names, list((divide or {}).items()), PANEL, EVENTS)


def test_t_cells_come_first_and_names_say_what_sets_each_apart():
    names = names_of_kinds(TREE)
    assert (names["CD4 T"], names["CD8 T"]) == ("CD3+ CD4+", "CD3+ CD8+")
    assert parents(TREE)["CD3+ CD4+"] == parents(TREE)["CD3+ CD8+"] == "CD3+"
    assert {"CD7+", "CD3-"} == set(names["NK"].split())
    assert names["blasts"].startswith("CD34+") and names["B"].startswith("CD19+")
    assert "SSChi" in names["granulocytes"]
    phenotypes = {node.name: node.phenotype for node in TREE.shown}
    assert phenotypes["CD3+ CD4+"] == "CD45+ CD7+ CD3+ CD4+ SSClo" != phenotypes["CD3+"]


def test_many_alike_clusters_get_names_that_differ_in_more_than_order():
    fitted = fit([EVENTS], "kmeans", {"k": 40}, 10**6, 0)
    tree = arranged(fitted, EVENTS, fitted.labels(EVENTS), PANEL)
    assert len({frozenset(node.name.split()) for node in tree.shown}) == len(tree.nodes) > 40


def test_equal_names_merge_under_the_nearest_parent_of_all():
    tree, _ = edit(wishes(**{"CD8 T": "Killers", "NK": "killers", "CD4 T": "Helpers"}))
    names = names_of_kinds(tree)
    assert names["CD8 T"] == names["NK"] == "Killers"
    assert set(parents(tree).values()) == {"all events"} and len(tree.leaves) == 5


def test_a_population_named_as_a_parent_joins_it():
    tree, _ = edit(wishes(**{"CD3+": "Lymphocytes", "NK": "Lymphocytes"}))
    assert parents(tree)["Lymphocytes, other"] == parents(tree)["CD3+ CD4+"] == "Lymphocytes"
    tree, _ = edit(wishes(**{"CD3+": "T", "CD4 T": "T", "CD8 T": "T"}))
    assert names_of_kinds(tree)["CD4 T"] == "T" and parents(tree)["T"] == "all events"


SOME_NAMES = st.lists(
    st.sampled_from(["", "", "a", "b", "a, other", "CD3+"]), min_size=7, max_size=7
)


@given(SOME_NAMES, SOME_NAMES, st.booleans())
@example(["a", "", "", "a", "a, other", "", ""], [""] * 7, False)
def test_any_names_give_a_tree_that_shares_out_the_events(names, new_parents, divides):
    fingerprints = [node.fingerprint for node in TREE.nodes]
    given_names = list(map(GivenName, fingerprints, names, new_parents, strict=True))
    tree, _ = edit(given_names, {"a": None} if divides else {})
    tree.check(9)
    assert len({same_name(node.name) for node in tree.shown}) == len(tree.shown)
    for node in tree.shown:
        children = [one for one in tree.shown if one.parent == node.number]
        assert len(children) != 1 and bool(children) != bool(node.labels)


def test_names_follow_their_populations_into_another_fit_or_are_listed():
    names = wishes(**{kind: kind for kind in BLOOD})
    dimmer = [0.08, 3.5, 0, 0, 0, 0, 0, 2, 3, 1]
    events, kinds = blood(1, blasts=dimmer, B=[0.2, *BLOOD["B"][1:]])
    tree, edits = edit(names, tree=tree_of(events, 1))
    now = names_of_kinds(tree, events, kinds)
    assert [kind for kind in BLOOD if now[kind] == kind] == ["CD4 T", "CD8 T", "NK", "granulocytes"]
    assert unapplied(names, [], [edits])["name"].tolist() == ["B", "blasts"]


def test_a_continuum_is_cut_where_asked_and_its_parts_can_be_named_and_cut():
    names, divide = wishes(**{"CD4 T": "Helpers"}), {"helpers": None}
    tree, _ = edit(names, divide)
    parts = [node for node in tree.leaves if node.is_cut]
    assert [tree.names[node.parent] for node in parts] == ["Helpers"] * 2
    assert all(node.name.startswith("Helpers CD45RA") for node in parts)
    levels = [EVENTS[tree.numbers(EVENTS) == node.number, 6] for node in parts]
    assert levels[0].min() > levels[1].max() and levels[0].min() == pytest.approx(2, abs=0.3)

    names.append(GivenName(parts[1].fingerprint, "Memory"))
    divide |= {"Memory": "cd7", "CD3+": None, "CD3+ CD8+": "CCR7", "Nobody": None}
    tree, edits = edit(names, divide)
    assert parents(tree)["Memory CD7hi"] == parents(tree)["Memory CD7lo"] == "Memory"
    reasons = unapplied(names, list(divide.items()), [edits]).reason.tolist()
    assert [reason[:16] for reason in reasons] == [
        "it is a parent. ",
        "its tube has no ",
        "no population ha",
    ]
    again, edits = edit(names, {"helpers": None, "Memory": "cd7"}, tree)
    assert again.shown == tree.shown and not any(edits.divided.values())


def test_a_name_that_merges_goes_on_all_of_its_populations_or_on_none():
    names = wishes(NK="Killers", **{"CD8 T": "Killers", "CD4 T": "Helpers"})
    events, _ = blood(1, NK=[0.15, 5, 4.5, 0, 0, 2, 0, 2, 0, 1])
    tree, edits = edit(names, tree=tree_of(events, 1))
    assert "Helpers" in tree.names.values() and "Killers" not in tree.names.values()
    assert [one[:10] for one in unapplied(names, [], [edits]).reason] == [
        "no populat",
        "another po",
    ]


def test_populations_move_to_other_parents_and_to_new_ones():
    def moved(**new_parents):
        names = wishes(**{kind: kind for kind in BLOOD})
        names = [replace(one, new_parent=new_parents.get(one.name, "")) for one in names]
        tree, edits = edit(names)
        return parents(tree), unapplied(names, [], [edits])["name"].tolist()

    found, refused = moved(NK="cd3+", blasts="Myeloid", granulocytes="Myeloid", B="NK")
    assert [found[one] for one in ("NK", "blasts", "Myeloid")] == ["CD3+", "Myeloid", "all events"]
    assert refused == ["B"] and found["B"] == "all events"
    assert set(moved(**{"CD8 T": "all events"})[0].values()) == {"all events"}


def test_merged_populations_stay_within_merged_parents():
    divided, _ = edit(divide={"CD19+": "CD45RA > 2"})
    upper = next(node for node in divided.leaves if node.is_cut)
    assert str(upper.cuts[0]) == "CD45RA > 2"
    names = [*wishes(**{"CD3+": "L", "B": "L", "CD8 T": "X"}), GivenName(upper.fingerprint, "X")]
    assert parents(edit(names, tree=divided)[0])["X"] == "L"


def test_a_parts_name_goes_on_nothing_but_that_part():
    tree, _ = edit(divide={"CD3+ CD4+": "CD7"})
    upper, lower = (node for node in tree.leaves if node.is_cut)
    # As after a cut by a state marker, of which a fingerprint holds no level.
    whole = next(node for node in tree.nodes if node.number == lower.parent).fingerprint
    for levels in whole, upper.fingerprint:
        names = [GivenName(f"{lower.fingerprint[:17]}{levels[17:]}", "Resting")]
        assert "Resting" not in edit(names, {"CD3+ CD4+": "CD45RA"})[0].names.values()


def test_a_stored_cut_of_merged_populations_cannot_be_undone_by_names():
    stored, _ = edit(wishes(NK="X", B="X"), {"X": None})
    names = wishes(NK="NK", B="B cells")
    tree, edits = edit(names, divide := {"X": "CD45"}, stored)
    assert tree.shown == stored.shown
    assert unapplied(names, list(divide.items()), [edits])["name"].tolist() == [
        "NK",
        "B cells",
        "X",
    ]
    assert "Y" in edit(wishes(NK="Y", B="Y"), tree=stored)[0].names.values()


def test_the_rest_of_a_parent_can_be_divided():
    tree, edits = edit(wishes(**{"CD3+": "L", "B": "L"}), {"L, other": None})
    assert edits.divided == {"L, other": ""} and sum(node.is_cut for node in tree.leaves) == 2
    assert "CD3+" not in next(node.phenotype for node in tree.shown if node.name == "L")


def test_a_population_of_one_subject_is_unstable():
    files = {
        str(at): blood(at, 1500, blasts=[0.3 * (at == 0), *BLOOD["blasts"][1:]])[0]
        for at in range(5)
    }
    members = [VisitFiles((name, ""), [name]) for name in files]
    tree = tree_of(pool := np.concatenate(list(files.values())))
    for kept, seed in resampled(members, 5, 0):
        again = fit([files[one.files[0]] for one in kept], "levelset", {}, 10**6, seed)
        tree.overlaps.append(overlaps(tree.labels(pool), again.labels(pool), tree.n_clusters))
    found = {tree.names[number]: value for number, value in stabilities(tree).items()}
    blasts = names_of_kinds(tree)["blasts"]
    assert 0.8 <= found.pop(blasts) < 0.95 and min(found.values()) > 0.9


def test_a_share_of_the_parent_moves_only_with_its_own_lineage():
    rng, side = np.random.default_rng(0), np.arange(20) % 2
    places = [TREE.places(EVENTS[at == KINDS][:1])[0] for at in range(6)]

    def tests(kind):
        means = np.tile(np.array(list(BLOOD.values()))[:, 0], (20, 1)) * rng.lognormal(
            0, 0.1, (20, 6)
        )
        means[side == 1, list(BLOOD).index(kind)] *= 4
        counts = rng.poisson(2000 * means)[:, np.argsort(places)]
        counts[0, places[:2]] = 0  # One subject has no T cells.
        samples = pd.DataFrame({"file": np.arange(20).astype(str), "tube": "1"})
        own, above = (
            counts_table(samples, TREE, nodes, counts).assign(
                distinct_events=lambda table: table.of_events, mostly_one_subject=False
            )
            for nodes in (TREE.leaves, [node for node in TREE.shown if not node.labels])
        )
        found = (
            differences(own, design_of(side), 0),
            parent_differences(own, above, design_of(side), 0),
        )
        return [table.set_index("name").loc["CD3+ CD8+"] for table in found]

    of_all, of_parent = tests("NK")
    assert of_all.effect_size < -0.7 and of_parent.p_value > 0.05 and of_parent.subjects == 19
    of_parent = tests("CD8 T")[1]
    assert of_parent.p_value < 1e-4 and of_parent.fold_change == pytest.approx(1.91, rel=0.1)


def test_her_file_is_read_as_she_saves_it(tmp_path):
    a, b, c = (node.fingerprint for node in TREE.leaves[:3])
    text = f"Fingerprint;Name;Suggested name;note\n{a}; γδ  T ;x\n{b};y;y\n{c};'-z;w\n;;;see book\n"
    (path := tmp_path / "names.csv").write_text(text, "utf-16")
    assert [one.name for one in read_names(Source(str(path)))] == ["γδ T", "", "-z"]
    for content, message in {
        "population,name\n1,T\n": "needs one column `fingerprint`",
        f"name,fingerprint\nT,{a[:9]}\n": "line 2: its fingerprint",
        f"name,fingerprint\nT,{a}\nB,{a}\n": "line 3: line 2 has",
        f"name,fingerprint\nAll events,{a}\n": "root",
    }.items():
        path.write_text(content)
        with pytest.raises(lg.InputError, match=message):
            read_names(Source(str(path)))
