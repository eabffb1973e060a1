"""A file as people save it reads the same as a clean one."""

import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from support import applications, load

import creditstudy
from creditstudy.read.numbers import read_numbers

CLEAN = applications(120)


def saved(frame=CLEAN, **options):
    return frame.to_csv(index=False, **options)


def spelled(**formats):
    return CLEAN.assign(
        **{name: CLEAN[name].map(form, na_action="ignore") for name, form in formats.items()}
    )


def with_line(at, line):
    lines = saved().splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]])


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


TEXTS = {
    "semicolons": saved(sep=";"),
    "tabs": saved(sep="\t"),
    "bars": saved(sep="|"),
    "aligned with spaces": CLEAN.to_string(index=False),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "space before quotes": saved(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "Windows line ends": saved(lineterminator="\r\n"),
    "old Mac line ends": saved(lineterminator="\r"),
    "decimal comma": saved(sep=";", decimal=","),
    "thousands points": saved(spelled(income=european, debt=european), sep=";"),
    "thousands spaces": saved(spelled(income=lambda x: european(x).replace(".", "\xa0")), sep=";"),
    "currency, percent, units": saved(
        spelled(income="${:,.2f}".format, debt="{}%".format, months=" {} months".format)
    ),
    "60+": saved(spelled(months=lambda m: "60+" if m == 60 else m)),
    "1.0 for 1": saved(spelled(months=float)),
    **{
        f"{word} for missing": saved(na_rep=word)
        for word in ["NA", "?", "#N/A", "None", "-", "null"]
    },
    "title": "Loan book, 2024\nExported by: system\n\n" + saved(),
    "title with separators": "Loan book,,,,,,,\n,,,,,,,\n" + saved(),
    "sep line": "sep=;\n" + saved(sep=";"),
    "group row": "Loan,,,Applicant,,,,Result\n" + saved(),
    "units row": with_line(1, ",$,-,,%,,,"),
    "totals": saved() + "Total,123456.5,3000,,,,,\n\nSource: the loan system\n",
    "a stray NUL": saved().replace(",rent,", ",rent\0,", 1),
    "DOS end of file": saved() + "\x1a",
    "empty rows": with_line(9, ",,,,,,,\n\n   "),
    "repeated header": with_line(60, ",".join(CLEAN)),
    "empty columns": "\n".join(f",{line}," for line in saved().splitlines()),
    "row names from R": "\n".join(
        f"{i}," * bool(i) + line for i, line in enumerate(saved().splitlines())
    ),
    "header case": saved(CLEAN.rename(columns=lambda name: f" {name.upper()} ")),
    "value case": saved()
    .replace(",rent,", ", RENT ,", 5)
    .replace(",own,", ",own.,", 2)
    .replace(",Y\n", ",y \n", 9),
}


def assert_clean(path, expected=CLEAN):
    rows = creditstudy.load(path, target="status", good="Y").train
    X = rows.X.rename(columns=str.lower)
    assert list(X) == ["income", "months", "home", "debt", "age"]
    assert list(rows.y) == list(expected["status"] == "Y")
    assert list(X["home"]) == list(expected["home"])
    np.testing.assert_array_equal(X.drop(columns="home"), expected[list(X)].drop(columns="home"))


@pytest.mark.parametrize("way", TEXTS)
def test_text_as_people_save_it(way, tmp_path):
    (tmp_path / "a.csv").write_bytes(TEXTS[way].encode())
    assert_clean(tmp_path / "a.csv")
    assert not creditstudy.load(tmp_path / "a.csv", target="status", good="Y").unreadable


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8-sig", "Zürich"),
        ("utf-16", "北京"),
        ("cp1252", "propriété à crédit"),
        ("cp1252", "Señor €"),
        ("cp1252", "£100 – £200"),
        ("cp1252", "créée à Noël"),
        ("cp1252", "agréé"),
        ("cp1250", "Łódź"),
        ("cp1250", "Wrocław"),
        ("utf-16-le", "own"),
        ("cp1251", "собственность"),
        ("gbk", "自有住房"),
        ("cp932", "持ち家です"),
    ],
)
def test_encodings(encoding, word, tmp_path):
    frame = CLEAN.replace("own", word)
    (tmp_path / "a.csv").write_bytes(saved(frame).encode(encoding))
    assert_clean(tmp_path / "a.csv", frame)


def test_an_accent_late_in_a_long_file(tmp_path):
    frame = applications(60_000)
    frame.loc[59_990, "home"] = "propriété"
    (tmp_path / "a.csv").write_bytes((saved(frame) + "Total: 60000 rows\n").encode("cp1252"))
    assert_clean(tmp_path / "a.csv", frame)


def test_workbooks_and_parquet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["the data is on the next sheet"]}).to_excel(
            book, sheet_name="Notes"
        )
        CLEAN.to_excel(book, sheet_name="Loans", index=False, startrow=3, startcol=1)
    old = xlwt.Workbook()
    sheet = old.add_sheet("Loans")
    for i, row in enumerate(csv.reader(io.StringIO(saved()))):
        for j, cell in enumerate(row):
            sheet.write(i, j, float(cell) if cell[:1].isdigit() else cell)
    old.save(tmp_path / "a.xls")
    CLEAN.astype({"home": "category", "debt": "float32"}).to_parquet(tmp_path / "a.parquet")
    for name in ("a.xlsx", "a.xls", "a.parquet"):
        assert_clean(tmp_path / name)


@pytest.mark.parametrize("columns", [list(CLEAN), ["home", "gender", "status"]])
def test_no_header(columns, tmp_path):
    (tmp_path / "a.csv").write_text(saved(CLEAN[columns], header=False))
    assert len(creditstudy.load(tmp_path / "a.csv", target=len(columns), good="Y").train) == 120


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1),
    st.sampled_from(["{:,.2f}", "{:.2f}", "€ {:,.2f}", "{:.15e}"]),
    st.booleans(),
)
def test_numbers_survive_their_spelling(cents, form, comma):
    texts = [
        form.format(c / 100).translate(str.maketrans(",.", ".,") if comma else {}) for c in cents
    ]
    values, unreadable = read_numbers(pa.array(texts), "," if comma else ".")
    assert list(values) == pytest.approx([c / 100 for c in cents], rel=1e-14)
    assert not unreadable.any()


def test_negatives_and_near_misses():
    values, unreadable = read_numbers(
        pa.array(["(1,200)", "5-", "−3", "12,5", "5k", "1.2.3", "inf", "n/a"])
    )
    assert list(values[:3]) == [-1200, -5, -3]
    assert list(unreadable[3:]) == [True, True, True, True, False]


def test_columns_that_are_not_predictors(table, tmp_path):
    rng = np.random.default_rng(0)
    days = pd.date_range("2023-01-01", periods=400)
    table = table.astype({"months": object}).assign(
        line=range(400),
        customerId=rng.choice(10**8, 400),
        applied=days.strftime("%d/%m/%Y"),
        month=days.strftime("%b-%y"),
        stamp=days.strftime("%Y%m%d"),
        remark=[f"spoke to Mx {i} about it" if i % 4 == 0 else "ok" for i in range(400)],
        branch="north",
        salary=table["income"],
    )
    table.loc[3, "months"] = "ask"
    data = load(table, tmp_path)
    assert list(data.train.X) == ["income", "months", "home", "debt", "age"]
    assert (data.columns["months"].kind, data.unreadable) == ("number", {"months": 1})
    assert [data.columns[name].kind for name in ("applied", "month", "stamp")] == ["date"] * 3
    assert data.excluded["salary"] == "a duplicate of “income”"
    assert "month" in load(table, tmp_path, types={"month": "category"}).train.X


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%d.%m.%Y %H:%M"],
)
def test_out_of_time_holdout(form, table, tmp_path):
    table["applied"] = pd.date_range("2023-01-01", periods=400).strftime(form)
    data = load(table, tmp_path, holdout={"date": "applied", "since": "2024-01-01"})
    assert (len(data.train), len(data.test)) == (365, 35)


def test_a_second_file_is_the_holdout(table, tmp_path):
    table[300:].iloc[:, ::-1].to_csv(tmp_path / "test.csv", sep=";", index=False)
    data = load(table[:300], tmp_path, holdout={"file": str(tmp_path / "test.csv")})
    assert list(data.test.X["income"]) == list(table["income"][300:])


def test_target_spellings(table, tmp_path):
    good = table["status"] == "Y"
    table["status"] = np.where(good, np.resize(["1", "1.0", " 1"], 400), "0.0")
    assert list(load(table, tmp_path, good=1).train.y) == list(good)
    table["status"] = np.where(good, "+", "-")
    assert list(load(table, tmp_path, good="+").train.y) == list(good)
    table.loc[:9, "status"] = ["current"] * 7 + [None] * 3
    assert load(table, tmp_path, good="+", bad="-").set_aside == {
        "outcome blank or indeterminate": 10
    }


def test_names_alone_do_not_make_identifiers(table, tmp_path):
    rng = np.random.default_rng(0)
    amounts = ["account_balance", "mobile_spend", "risk_index", "DAYS_ID_PUBLISH", "LOAN"]
    table[amounts] = rng.integers(0, 9000, (400, 5))
    table["product_name"] = rng.choice([f"plan{c}" for c in "abcdefghijklmnopqrstuvwxy"], 400)
    table["branch_id"] = rng.integers(0, 39, 400)
    data = load(table, tmp_path, holdout={"last": 100})
    assert set(data.excluded) == {"loan_id", "gender"}
    assert data.columns["branch_id"].kind == "category"
    assert len(data.train.one_each()) == 300


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("account_number", "{}"),
        ("customer", "{}"),
        ("Kundennummer", "{}"),
        ("tel", "4479{}"),
        ("email", "p{}@example.org"),
        ("borrower", "Mx Quill{}"),
    ],
)
def test_what_names_a_person_groups_rows_and_is_no_predictor(name, form, table, tmp_path):
    table[name] = [form.format(700_001 + 37 * (i % 100)) for i in range(400)]
    table["age"] = np.tile(table["age"][:100], 4)
    data = load(table.drop(columns="loan_id"), tmp_path)
    assert name in data.excluded
    assert len(data.train.one_each()) == 100
    assert len(load(table, tmp_path, applicant=[]).train.one_each()) == 400


def test_a_placeholder_is_not_one_applicant(table, tmp_path):
    table.loc[200:, "loan_id"] = "0"
    assert len(load(table, tmp_path).train.one_each()) == 400


def test_a_few_sentences_are_free_text(table, tmp_path):
    table["extra"] = ["see file"] * 390 + [
        f"Mx Quill lost job number {i} in May" for i in range(10)
    ]
    assert "extra" in load(table, tmp_path).excluded


def test_bands_grades_and_levels_that_look_like_something_else(table, tmp_path):
    table["children"] = [">3"] * 8 + ["0", "1", "2", "3"] * 98
    table["rating"] = ["++", "+", "-", "--"] * 100
    X = load(table, tmp_path).train.X
    assert (X["children"].nunique(), X["rating"].nunique()) == (5, 4)
    graded = pd.DataFrame(
        {
            "grade": ["Good", "Average"] * 200,
            "n": table["age"],
            "status": (table["status"] == "Y") * 1,
        }
    )
    assert len(load(graded, tmp_path, good=1).train) == 400


def test_the_holdout_does_not_decide_a_type(table, tmp_path):
    table["months"] = [*table["months"][:300], *["unknown"] * 100]
    assert load(table, tmp_path, holdout={"last": 100}).columns["months"].kind == "number"


def test_two_likely_sheets_need_a_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        CLEAN[:70].to_excel(book, sheet_name="2023", index=False)
        CLEAN[70:].to_excel(book, sheet_name="2024", index=False)
    with pytest.raises(creditstudy.StudyError, match=r"“2023” and “2024”.*`sheet`"):
        creditstudy.load(tmp_path / "a.xlsx", target="status", good="Y")
    assert (
        len(creditstudy.load(tmp_path / "a.xlsx", target="status", good="Y", sheet="2024").train)
        == 50
    )
