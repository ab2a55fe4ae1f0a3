import contextlib
import zipfile

import flowio
import numpy as np
import pandas as pd
import pytest
from fcs_files import data_set, two_data_sets
from hypothesis import given, settings
from hypothesis import strategies as st

import levelgate as lg
from levelgate.io.channels import Channel, find_channel
from levelgate.io.fcs_segments import data_sets
from levelgate.io.fcs_writer import write_fcs, write_labelled
from levelgate.io.source import Folder, Source

ROWS = [[1, 200], [30, 4], [55, 66]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("fcs") / "it's [one].fcs"

    def reader(content, dataset=None):
        path.write_bytes(content)
        return lg.read_sample(path, dataset)

    return reader


@pytest.mark.parametrize(
    "options",
    [
        {"shift": (0, 1, 0, 1)},
        {"shift": (None, None, 0, 0)},
        {"keywords": {"$BEGINDATA": None, "$ENDDATA": None}},
        {"keywords": {"$TOT": None}},
        {"shift": (-5, 0, 0, 0), "padding": 8},
        {"shift": (0, 0, 0, 700)},
        {"shift": (0, 0, 4, 4)},
        {"bits": 24},
        {"bits": [8, 32], "order": "big"},
        {"bits": [24, 16], "order": "big"},
        {"kind": "D", "bits": 64, "order": "big"},
        {"kind": "F", "bits": 32},
        {"kind": "F", "bits": 32, "keywords": {"$P1R": "NA", "$P2R": "Inf", "$P1E": "4,0"}},
        {"keywords": {"$P1B": 10, "$P2B": 10, "$P1R": 1024}},
        {"keywords": {"$BYTEORD": "3,4,1,2"}},
        {"tail": ""},
        {"tail": "/   "},
        {"delimiter": "\\", "keywords": {"$SRC": "", "$TOT": None, " $tot ": " 3 "}},
        {"delimiter": "\x0c"},
    ],
    ids=str,
)
def test_quirks_give_the_same_events(read, options):
    assert read(data_set(ROWS, **options)).values.tolist() == ROWS


@given(
    st.integers(0, 20),
    st.lists(st.sampled_from([8, 16, 24, 32, 48, 64]), min_size=1, max_size=5),
    st.sampled_from(["little", "big"]),
    st.sampled_from("/|\\*^]"),
    st.text(min_size=1, alphabet=st.characters(categories=["L", "N", "P", "S"])),
)
def test_any_layout_and_any_marker_come_back(read, n, bits, order, delimiter, marker):
    rows = np.random.default_rng(n).integers(0, 2 ** np.minimum(bits, 32), (n, len(bits)))
    sample = read(
        data_set(
            rows, bits=bits, order=order, delimiter=delimiter, keywords={"$P1S": f"a{marker}b"}
        )
    )
    np.testing.assert_array_equal(sample.values, rows)
    assert sample.markers["FL1"] == f"a{marker}b"


@pytest.mark.parametrize(
    ("stored", "kind", "keywords", "linear"),
    [
        (512, "I", {"$P1E": "4,0.1"}, 10),
        (512, "I", {"$P1E": "4,0"}, 100),
        (512, "F", {"$P1E": "4,1"}, 512),
        (100, "I", {"$P1G": 2}, 50),
        (100, "I", {"$P1G": 0}, 100),
        (512, "I", {"$P1E": "4,1", "$P1G": 8}, 100),
        (34015, "I", {}, 223),
        (1023, "I", {"$P1R": 1000}, 1023),
        (100, "I", {"$P1N": "Time", "$P1G": 0.01, "$TIMESTEP": 0.5}, 50),
    ],
)
def test_values_come_on_the_linear_scale(read, stored, kind, keywords, linear):
    content = data_set(
        [[stored]], kind=kind, bits=16 if kind == "I" else 32, keywords={"$P1R": 1024} | keywords
    )
    assert read(content).values.item() == pytest.approx(linear)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8"])
def test_markers_keep_their_delimiters_and_accents(read, encoding):
    content = data_set(ROWS, keywords={"$P1S": "live/dead", "$P2S": "µ $5"}, encoding=encoding)
    assert read(content).markers == {"FL1": "live/dead", "FL2": "µ $5"}


def test_keywords_in_supplemental_text_count(read):
    extra, size = (
        b"/$P1S/CD4/",
        len(data_set(ROWS, keywords={"$BEGINSTEXT": "0000", "$ENDSTEXT": "0000"})),
    )
    content = data_set(
        ROWS, keywords={"$BEGINSTEXT": f"{size:04}", "$ENDSTEXT": f"{size + len(extra) - 1:04}"}
    )
    assert read(content + extra).markers["FL1"] == "CD4"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an FCS file"),
        (b"<html>" * 30, "not an FCS file"),
        (data_set(ROWS)[:100], "cut short"),
        (data_set(ROWS)[:-4], r"claims 3 events \(12 bytes\), but its DATA holds 2 \(8 bytes\)"),
        (data_set(ROWS, keywords={"$TOT": 10**12}), "claims 1000000000000 events"),
        (data_set(ROWS, keywords={"$TOT": 1}), "claims 1 events"),
        (data_set(ROWS, keywords={"$TOT": 0}), "claims 0 events"),
        (data_set(ROWS, keywords={"$PAR": 10**9}), "1 to 1,000"),
        (data_set(ROWS, keywords={"$MODE": "U"}), "histograms"),
        (data_set(ROWS, keywords={"$DATATYPE": "A"}), "DATATYPE"),
        (data_set(ROWS, keywords={"$BYTEORD": "3,3,1,2"}), "BYTEORD"),
        (data_set(ROWS, keywords={"$P1B": 72}), "72 bits"),
        (data_set(ROWS, keywords={"$NEXTDATA": 9999}), "NEXTDATA"),
        (data_set(ROWS, shift=(-4, -4, 0, 0), padding=8), "disagree on where DATA starts"),
        (
            two_data_sets({"rows": ROWS}, {"rows": ROWS[:2]}),
            r"1 \(3 events, 2 channels\), 2 \(2 events",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named_with_the_file(read, content, message):
    with pytest.raises(lg.InputError, match=rf"\[one\].fcs: .*{message}"):
        read(content)


def beckman(own=None):
    shown = {
        "$P1S": "CD4-PE",
        "$P2S": "CD3-FITC",
        "$P1R": 1024,
        "$P1E": "4,0.1",
        "$DFC1TO2": 20,
        "$DFC2TO1": 10,
    }
    return two_data_sets(
        {"rows": ROWS, "names": ["FL2 Log", "FL1 Log"], "keywords": shown},
        {
            "rows": [[9, *row] for row in ROWS],
            "names": ["FS", "FL1", "FL2"],
            "bits": 32,
            "keywords": own,
        },
    )


def test_a_beckman_pair_is_paired_by_detector(read):
    sample = read(beckman())
    assert sample.markers == {"FS": "", "FL1": "CD3-FITC", "FL2": "CD4-PE"}
    assert sample.spillover.loc[["FL1", "FL2"], ["FL1", "FL2"]].to_numpy().tolist() == [
        [1, 0.2],
        [0.1, 1],
    ]
    assert read(beckman(), 1).spillover is None
    assert read(beckman({"$SPILLOVER": "2,3,2,1,0.3,0,1"})).spillover.loc["FL2", "FL1"] == 0.3


@settings(max_examples=600)
@given(
    st.lists(
        st.tuples(st.integers(0, 700), st.sampled_from(b"0129 /,-.e$\0\xff")),
        min_size=1,
        max_size=4,
    ),
    st.integers(-300, 300),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, changes, cut):
    content = bytearray(beckman({"$SPILLOVER": "2,3,2,1,0.3,0,1"}))
    for at, byte in changes:
        content[at % len(content)] = byte
    with contextlib.suppress(lg.InputError):
        sample = read(content[:cut] if cut < -200 else content)
        assert len(sample.events) == 3
        assert sample.spillover is None or sample.spillover.shape == (2, 2)


def test_repeated_names_are_kept_and_must_be_told_apart(read):
    content = data_set([[1, 2, 3]], ["A", "A", "B"], keywords={"$P1S": "CD4", "$P3S": "CD4"})
    channels = read(content).header.channels
    assert [channel.name for channel in channels] == ["A [1]", "A [2]", "B"]
    for wanted, candidates in ("A", r"'A \[1\]'.*'A \[2\]'"), ("cd4", r"'A \[1\]'.*'B'"):
        with pytest.raises(lg.InputError, match=candidates):
            find_channel(channels, wanted, "here")


def test_the_bytes_of_a_value_may_come_in_any_stated_order(read):
    stored = data_set([[0x01020304]], bits=32, keywords={"$BYTEORD": "3,4,1,2"})[:-4]
    assert read(stored + bytes([2, 1, 4, 3])).values.item() == 0x01020304


@pytest.mark.parametrize("damage", [{"$P1B": 77}, {"$DATATYPE": "A"}, {"$NEXTDATA": 99999}])
def test_one_unreadable_data_set_does_not_block_another(read, damage):
    good, bad = {"rows": ROWS}, {"rows": ROWS, "keywords": damage}
    assert read(two_data_sets(good, bad), 1).values.tolist() == ROWS
    assert read(two_data_sets(bad, good), 2).values.tolist() == ROWS


def test_an_exported_range_holds_every_value_and_time_has_its_step(read, tmp_path):
    keywords = {"$P1R": 1024, "$P2R": 64, "$TIMESTEP": 0.01}
    sample = read(data_set([[5000, 100]], ["A", "Time"], "F", 32, keywords=keywords))
    write_labelled(path := tmp_path / "out.fcs", sample, {"population": np.array([3])}, None)
    written = flowio.FlowData(path)
    assert written.as_array().tolist() == [[5000, 1, 3]] and written.text["timestep"] == "1"
    assert (np.array(written.pnr_values) >= [5000, 1, 3]).all()


def test_what_we_write_is_read_alike_by_us_and_by_flowio(tmp_path):
    values = np.float32([[1.5, -2], [3, 4e6]])
    matrix = pd.DataFrame([[1, 0.2], [0.1, 1]], ["A", "B"], ["A", "B"])
    write_fcs(path := tmp_path / "out.fcs", values, [Channel("A", "γδ|T"), Channel("B")], matrix)
    ours, theirs = lg.read_sample(path), flowio.FlowData(path)
    assert ours.values.tolist() == theirs.as_array().tolist() == values.tolist()
    assert ours.markers["A"] == "γδ|T"
    pd.testing.assert_frame_equal(ours.spillover, matrix)


def test_a_zip_is_read_in_place_whatever_its_members_are_called(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../0007.FCS", data_set(ROWS))
        archive.writestr("__MACOSX/._0007.FCS", b"junk")
    assert lg.read_sample(Folder(path).find("7")).values.tolist() == ROWS
    assert list(tmp_path.iterdir()) == [path]


def test_every_real_file_loads_with_the_expected_values(shared):
    for row in pd.read_csv(shared / "data/fcs/expected.tsv", sep="\t").itertuples():
        path = shared / "data/fcs" / row.file
        sample = lg.read_sample(path, 1 if "Guava" in str(row.instrument) else None)
        assert sample.spillover is None or sample.spillover.notna().all(axis=None)
        stored = data_sets(Source(str(path)))[0].stored_values()
        assert stored.shape == (row.events, row.channels) and len(sample.events) == row.events
        assert np.isnan(row.stored_mean) or stored[:, 0].mean() == pytest.approx(row.stored_mean)


def test_compensating_the_aml_files_reproduces_the_instruments_own_view(shared):
    paths = sorted(shared.glob("data/aml/fcs/*.FCS"))
    assert len(paths) == 29
    for path in paths:
        sample = lg.read_sample(path)
        ours = sample.events[sample.spillover.columns].to_numpy() @ np.linalg.inv(sample.spillover)
        theirs = data_sets(Source(str(path)))[0].stored_values()[:, 2:]
        bright = theirs > 500
        assert (
            np.median(np.abs(256 * np.log10(ours[bright].clip(1) / 2**20 * 1e4) - theirs[bright]))
            < 4
        )
