import contextlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import levelgate as lg
from levelgate.cohort.samples import SampleTable
from levelgate.cohort.sheet import read_sheet
from levelgate.errors import Problems
from levelgate.io.event_table import read_matrix
from levelgate.io.source import Folder, Source
from levelgate.io.tsv import read_table, write_table
from levelgate.preprocess.roles import roles

EVENTS = "FSC-A,µ-A\n1.5,-200.25\n30,4e3\n0.125,6\n"
SHEET = "file,subject,condition\na.fcs,Zoë,AML\nb.fcs,001,normal\nc.fcs,NA,normal\n"

SAVED_AS = {
    "semicolons": lambda text: (
        text.replace(",", ";")
        .replace(".5", ",5")
        .replace(".25", ",25")
        .replace(".125", ",125")
        .encode()
    ),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "blank rows": lambda text: ("\n,\n" + text.replace("\n", "\n\n,\n")).encode(),
    "title": lambda text: f"Exported 2024\n\n{text}".encode(),
    "padded": lambda text: text.replace(",", " , ").encode(),
    "trailing commas": lambda text: text.replace("\n", ",,\n").encode(),
    "no last newline": lambda text: text.strip().encode(),
    "pandas index": lambda text: "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())
    ).encode(),
    "R row names": lambda text: "".join(
        f'"{n}",' * bool(n) + f"{line}\n" for n, line in enumerate(text.splitlines())
    ).encode(),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables")
    for name in "abcde":
        (path / f"{name}.fcs").touch()
    return path


def events(folder, content, name="events.csv"):
    if content is not None:
        (folder / name).write_bytes(content)
    sample = lg.read_sample(folder / name)
    is_used = [role.defines_populations for role in roles(sample.header.channels)]
    return sample.events.loc[:, is_used].to_dict("list")


def sheet(folder, content, name="sheet.csv"):
    if content is not None:
        (folder / name).write_bytes(content)
    problems = Problems()
    rows = read_sheet(Source(str(folder / name)), Folder(folder), problems).rows
    problems.refuse()
    return rows


def triples(rows):
    return [(row.file, row.subject, row.condition) for row in rows]


CLEAN_EVENTS = {"FSC-A": [1.5, 30, 0.125], "µ-A": [-200.25, 4000, 6]}
CLEAN_SHEET = [("a.fcs", "Zoë", "AML"), ("b.fcs", "001", "normal"), ("c.fcs", "NA", "normal")]


@pytest.mark.parametrize("way", SAVED_AS)
def test_tables_as_people_save_them(folder, way):
    assert events(folder, SAVED_AS[way](EVENTS)) == CLEAN_EVENTS
    assert triples(sheet(folder, SAVED_AS[way](SHEET))) == CLEAN_SHEET


@pytest.mark.parametrize(
    "text",
    [
        'A,B\n"1,234.5",2\n"7,000",0.5\n',
        "A;B\n1.234,5;2\n7.000;0,5\n",
        'A,B\n"1.234,5",2\n7.000,"0,5"\n',
        "A;B\n1\xa0234,5;2\n7 000;0,5\n",
        "A,B\na.u.,a.u.\n1234.5,2\n7000,0.5\n",
    ],
)
def test_thousands_separators_and_a_row_of_units(folder, text):
    assert events(folder, text.encode()) == {"A": [1234.5, 7000], "B": [2, 0.5]}


def test_workbooks(folder):
    for name, rows in {
        "events.xlsx": [
            ["Run 7"],
            [],
            list(CLEAN_EVENTS),
            *zip(*CLEAN_EVENTS.values(), strict=True),
        ],
        "sheet.xlsx": [
            ["Study"],
            [" File ", "SUBJECT", "Condition"],
            *CLEAN_SHEET,
            ["d.fcs", 12, " aml. "],
        ],
    }.items():
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(folder / name)
    assert events(folder, None, "events.xlsx") == CLEAN_EVENTS
    assert triples(sheet(folder, None, "sheet.xlsx")) == [*CLEAN_SHEET, ("d.fcs", "12", "AML")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"1,2\n3,4\n", "Add a row of channel names"),
        (b"A;B\n1.5;2,5\n", "line 2 has '1.5' under 'A'"),
        (b"A,B\n1,2\n3,oops\n5,6\n", "line 3 has 'oops' under 'B'"),
        (b"A;B\n1,234;5\n2,500;7\n", "decimals or thousands"),
        (b"A,B\n1,2\n3,4,5,6\n7,8\n", "differ in length"),
        (b"\x89PNG\0\0\x01", "is not text"),
    ],
)
def test_bad_event_tables_are_named(folder, content, message):
    with pytest.raises(lg.InputError, match=f"events.csv: .*{message}"):
        events(folder, content)


@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 3), min_size=1, max_size=20),
    st.sampled_from(",;\t"),
)
def test_any_numbers_come_back(folder, rows, delimiter):
    table = pd.DataFrame(rows, columns=["A", "B", "C"])
    found = events(folder, table.to_csv(sep=delimiter, index=False).encode())
    np.testing.assert_allclose(pd.DataFrame(found), table, rtol=1e-12, atol=1e-15)


@given(st.text('ab1.,;"\n\t -', max_size=40))
def test_any_text_is_read_or_refused(folder, text):
    with contextlib.suppress(lg.InputError):
        assert all(
            isinstance(values, list) for values in events(folder, f"A,B\n{text}".encode()).values()
        )
    with contextlib.suppress(lg.InputError):
        assert all(row.subject for row in sheet(folder, f"file,subject,condition\n{text}".encode()))


def test_subjects_that_look_like_numbers_stay_distinct(folder):
    subjects = ["001", "01", "1", "1e3", "a/b c"]
    text = "file,subject,condition\n" + "".join(
        f"{f}.fcs,{s},x\n" for f, s in zip("abcde", subjects, strict=True)
    )
    assert sorted(row.subject for row in SampleTable(sheet(folder, text.encode())).rows) == subjects


def test_every_faulty_row_is_listed_at_once(folder):
    text = "file,subject,condition\na.fcs,1,x\nb.fcs,1,y\n./a.fcs,2,x\nz.fcs,3,x\nc.fcs,,x\n"
    with pytest.raises(lg.InputError, match="3 problems") as caught:
        sheet(folder, text.encode())
    for part in (
        "lines 2, 4",
        "z.fcs (line 5)",
        "line 6 has no subject",
    ):
        assert part in str(caught.value)


def test_a_hidden_worksheet_is_passed_over(folder):
    book = openpyxl.Workbook()
    shown = book.create_sheet()
    for page, condition in (book.active, "old"), (shown, "AML"):
        page.append(["file", "subject", "condition"])
        page.append(["a.fcs", "1", condition])
    book.active.sheet_state, book.active = "hidden", shown
    book.save(folder / "hidden.xlsx")
    assert triples(sheet(folder, None, "hidden.xlsx")) == [("a.fcs", "1", "AML")]


def test_headers_as_people_write_them(folder):
    text = "File name,Donor ID,Group,Batch ID,Visit No.,tube_name,Dataset,Age\n"
    text += "a.fcs,1,x,b,v,t,test,9\n"
    (row,) = sheet(folder, text.encode())
    assert (row.subject, row.batch, row.visit, row.tube) == ("1", "b", "v", "t")
    said = read_sheet(
        Source(str(folder / "sheet.csv")), Folder(folder), Problems()
    ).headers.describe()
    assert "batch from 'Batch ID'" in said and "Other columns: 'Dataset', 'Age'" in said


def test_an_identifier_comes_before_a_name(folder):
    text = "File ID,File name,Patient name,Sample number,Group code,Diagnosis\n7,a.fcs,Li,1,2,x\n"
    (row,) = sheet(folder, text.encode())
    assert (row.file, row.subject, row.condition) == ("a.fcs", "1", "x")


def conditions(folder, given):
    lines = (
        f"{file}.fcs,{file},{one}\n" for file, one in zip("abcde", given.split("|"), strict=True)
    )
    return [
        row.condition for row in sheet(folder, f"file,subject,condition\n{''.join(lines)}".encode())
    ]


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ("wt|het|null|null|NA", "wt|het|null|null|"),
        ("+|+|-|-|++", "+|+|-|-|++"),
        ("LPS|LPS|-|-|?", "LPS|LPS|-|-|"),
        ("AML|AML|normal|TBD|-", "AML|AML|normal||"),
        ("AML|AML|pending|TBD|AML", "AML|AML|||AML"),
        ("day1|day1|day2|group A|group B", "day1|day1|day2|group A|group B"),
    ],
)
def test_which_cells_are_conditions(folder, given, read):
    assert conditions(folder, given) == read.split("|")


@pytest.mark.parametrize("slip", ["ALM", "AMLL", "AM", "AMK"])
def test_a_lone_near_miss_of_a_condition_stops_the_run(folder, slip):
    with pytest.raises(
        lg.InputError, match=f"line 4 has the condition '{slip}'. Did you mean 'AML'"
    ):
        conditions(folder, f"AML|AML|{slip}|normal|normal")


def test_a_blank_in_a_matrix_is_named(folder):
    (folder / "matrix.csv").write_text("A,B\n1,\n0.1,1\n")
    with pytest.raises(lg.InputError, match=r"matrix.csv: row 1 has no number under 'B'"):
        read_matrix(Source(str(folder / "matrix.csv")))


def test_a_file_in_another_subfolder_is_not_taken_instead(tmp_path):
    for name in "day1/a.fcs", "day2/b.fcs", "day3/b.fcs":
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    files = Folder(tmp_path)
    assert files.find("A.FCS") == files.find("day1\\a.fcs") == Source(str(tmp_path / "day1/a.fcs"))
    assert files.find("day2/a.fcs") is files.find("a.csv") is None
    (tmp_path / "0007.CSV").touch()
    assert Folder(tmp_path).find("0007.FCS") == Folder(tmp_path).find("7") is not None
    assert Folder(tmp_path).find("07.CSV") is None
    with pytest.raises(lg.InputError, match=r"day2/b\.fcs, day3/b\.fcs"):
        files.find("b.fcs")


@pytest.mark.parametrize(
    "text",
    [
        "A,B\n1,0.2\n0.1,1\n",
        ",A :: CD3,B :: CD4\nB :: CD4,0.1,1\nA :: CD3,1,0.2\n",
        "A;B\n100;20\n10;100\n",
        "A,B\n100%,20%\n10 %,100%\n",
        "A,B,dye\n0.1,1,B\n1,0.2,A\n",
    ],
)
def test_spillover_matrices_as_flowjo_and_people_save_them(folder, text):
    (folder / "matrix.csv").write_text(text)
    assert read_matrix(Source(str(folder / "matrix.csv"))).to_dict("list") == {
        "A": [1, 0.1],
        "B": [0.2, 1],
    }


@given(
    st.lists(st.text("=+-@'\"1e0NA<b\t\n ", min_size=1, max_size=5).filter(str.strip), min_size=1)
)
def test_our_tables_hold_no_formula_and_read_back_unchanged(folder, subjects):
    write_table(pd.DataFrame({"subject": subjects, "=x": -1.5}), folder / "out.tsv")
    assert read_table(folder / "out.tsv").to_dict("list") == {
        "subject": subjects,
        "=x": [-1.5] * len(subjects),
    }
    for cell in pd.read_csv(
        folder / "out.tsv", sep="\t", header=None, dtype=str, keep_default_na=False
    ).stack():
        assert cell[0] not in "=+-@" or np.isfinite(float(cell))


def test_both_spellings_of_the_aml_sheet(shared):
    for name, unlabelled in ("AML.csv", False), ("AMLTraining.csv", True):
        problems = Problems()
        rows = read_sheet(
            Source(str(shared / "data/aml" / name)), Folder(shared / "data/aml"), problems
        ).rows
        assert len(rows) == 29 and "2843 of its 2872 files are not in" in problems.found[0]
        assert {
            (row.subject, row.tube, row.condition) for row in rows if "36" in row.source.path[-8:]
        } == {("5", "4", "aml")}
        assert rows[0].file.isdigit() == unlabelled


@pytest.mark.parametrize("notes", [["x", "y", "z"], ["x", "", ""]])
def test_a_last_column_without_a_heading_shifts_nothing(folder, notes):
    def with_notes(text, cells):
        lines = zip(text.splitlines(), ["", *cells], strict=True)
        return "".join(f"{line},{cell}\n" for line, cell in lines).encode()

    assert triples(sheet(folder, with_notes(SHEET, notes))) == CLEAN_SHEET
    assert events(folder, with_notes(EVENTS, "123")) == CLEAN_EVENTS


def test_a_table_that_ends_within_a_row_is_refused(tmp_path):
    whole = "CD3,CD4,CD8\n" + "".join(f"{n}.5,{n},7\n" for n in range(50))
    (path := tmp_path / "events.csv").write_text(whole[:-1])
    assert len(lg.read_sample(path).values) == 50
    path.write_text(whole[:-4])
    with pytest.raises(lg.InputError, match="ends within a row"):
        lg.read_sample(path)
