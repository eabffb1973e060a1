"""Labels, dates and free text are no predictors."""

import numpy as np
import pandas as pd
import pytest
from support import load
from support.guesses import BASE, DAYS, DRAW, RNG, N, data, fit

from creditstudy.display import findings


def test_labels_and_dates_are_no_predictors():
    labels = {
        "k": RNG.permutation(5 * N)[:N],
        "Unnamed: 0": np.arange(N) % 700,
        "a": DAYS.strftime("%m%d%Y").astype(int),
        "b": DAYS.strftime("%y%m%d").astype(int),
        "c": DAYS.year,
        "d": (DAYS - pd.Timestamp("1970-01-01")).total_seconds() + RNG.integers(0, 9999, N),
        "j": DAYS.strftime("%Y%j").astype(int),
        "m": np.where(DRAW < 0.1, 99_991_231, DAYS.strftime("%Y%m%d").astype(int)),
        "app_date": (DAYS - pd.Timestamp("1899-12-30")).days + DRAW,
        "seq": np.r_[5, RNG.permutation(N)[1:]],
        "e": DAYS.to_period("Q"),
        "open_dt": (DAYS - pd.Timestamp("1960-01-01")).days,
        "f": RNG.integers(10**8, 10**9, N),
        "g": [f"R{k}" for k in RNG.integers(10**6, 10**7, N)],
    }
    amounts = {
        "h": (BASE["income"] * 2000 + 10**8).astype(int),
        "i": (BASE["income"] * 3).map("Rp {:,.0f}".format),
    }
    found = data(labels | amounts)
    assert list(found.excluded) == list(labels)
    assert {"h", "i"} <= set(found.train.numbers)
    assert {"k", "c"} <= set(data(labels, keep=["k", "c"]).train.numbers)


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
    assert findings.excluded(data)["salary"] == "a duplicate of “income”"
    assert "month" in load(table, tmp_path, types={"month": "category"}).train.X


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


def test_a_few_sentences_are_free_text(table, tmp_path):
    table["extra"] = ["see file"] * 390 + [
        f"Mx Quill lost job number {i} in May" for i in range(10)
    ]
    assert "extra" in load(table, tmp_path).excluded


def between(low, high):
    return np.random.default_rng(high).integers(low, high, N)


BALANCE = np.random.default_rng(1).lognormal(9, 0.5, N).astype(int)
SERIAL = np.random.default_rng(2).permutation(10**6)[:N]
BRANCH = np.minimum(np.random.default_rng(3).geometric(0.1, N), 99)  # Of very unequal sizes.


@pytest.mark.parametrize(
    ("kind", "names", "values"),
    [
        ("number", "balance_at_application_date saldo_fecha_solicitud mileage_at_date", BALANCE),
        ("date", "balance_date fecha_valor open_dt", between(21_000, 23_000)),
        ("number", "vehicle_year Baujahr año_vehiculo 연식", between(2015, 2025)),
        ("number", "customer_since", between(1990, 2025)),
        ("date", "year loan_year ApprovalFY Jahr", between(1990, 2025)),
        ("date", "period cohort", 100 * between(21, 25) + between(1, 13)),
        ("number", "period loan_period", between(6, 61)),
        ("date", "k", between(1945, 2004)),
        ("identifier", "k", [f"{b:03}710{k:06}" for b, k in zip(BRANCH, SERIAL, strict=True)]),
        ("identifier", "k", [f"{k:08}" for k in SERIAL]),
        ("identifier", "k", [f"{k:08}" for k in SERIAL[between(0, N // 3)]]),
        ("identifier", "k", between(1, 40) * 10**9 + SERIAL),
        ("identifier", "codigo numero_de_credito id_op 대출번호 Vertragsnummer", between(0, 10**7)),
        ("number", "k salario", [f"{k:09}" for k in BALANCE]),
        ("number", "num_days sales_by_channel", BALANCE),
        (
            "category",
            "purpose OCCUPATIONCODE tipo_vivienda income_source 职业代码",
            between(101, 131),
        ),
        ("category", "branch_no store_number loan_officer routing_number purp", between(1, 40)),
        ("category", "housing_type", between(1, 3)),
        ("number", "months_in_job Num_of_Loan branch_distance age_class", between(1, 30)),
        ("text", "dealer_id", BALANCE // 25),
        ("text", "industry", between(100_000, 900_000)),
    ],
)
def test_a_name_raises_a_suspicion_and_the_values_settle_it(kind, names, values):
    found = data(dict.fromkeys(names.split(), values), applicant=[])
    assert {name: found.columns[name].kind for name in names.split()} == dict.fromkeys(
        names.split(), kind
    )


def test_a_coded_answer_is_never_too_low_and_an_unseen_one_is_referred():
    code = between(101, 131)
    card = fit({"purpose": code}, np.random.default_rng(1).normal(0, 1.5, 131)[code])
    scored = card.score(pd.DataFrame({"purpose": range(101, 132)}))
    assert list(scored["decision"] == "refer") == [False] * 30 + [True]
    reasons = scored["reason_1"][scored["decision"] == "decline"]
    assert len(reasons) and reasons.str.startswith("purpose is “1").all()


@pytest.mark.parametrize(
    ("study", "kind"),
    [
        ({"keep": "region"}, "category"),
        ({"edges": {"region": [4]}}, "number"),
        ({"direction": {"region": "up"}}, "number"),
        ({"types": {"region": "number"}}, "number"),
    ],
)
def test_a_code_is_a_number_if_the_study_treats_it_as_one(study, kind):
    assert data({"region": between(1, 9)}, **study).columns["region"].kind == kind


def test_a_label_raises_the_suspicions_that_a_name_would():
    columns = {
        "Sex of applicant": between(1, 3),
        "Age in years": between(18, 80),
        "Date of application": between(21_000, 23_000),
        "Year of birth": between(1950, 2000),
        "ZIP code": between(10_000, 10_200),
        "Social security number": between(0, 10**7),
        "Customer number": between(0, 10**6),
        "Sample weight": 1 + DRAW,
        "Purpose of loan": between(1, 9),
        "Amount recovered": np.where(BASE["status"] == "N", 0.8, 0) + DRAW[::-1] * 2,
    }
    labels = {f"V{k}": label for k, label in enumerate(columns, 10)}
    by_name = data(columns)
    by_label = data({name: columns[label] for name, label in labels.items()}, labels=labels)
    kinds = {labels[name]: why.kind for name, why in by_label.excluded.items()}
    assert kinds == {name: why.kind for name, why in by_name.excluded.items()} and len(kinds) == 8
    assert list(by_label.study.types.values()) == list(by_name.study.types.values())
    assert (by_label.study.age, by_label.identifier) == (["V11"], "V16")
