"""Protected characteristics, and their plain stand-ins, earn no points."""

import numpy as np
import pandas as pd
import pytest
from support.guesses import DRAW, RNG, N, data, fit, pick

from creditstudy.read.names import languages


def test_protected_by_name():
    names = [
        *["co_applicant_race_1", "IsBlack", "APPLICANTSEX", "Estado Civil", "Género", "raça"],
        *["situation_familiale", "Staatsangehörigkeit", "stato_civile", "Geslacht", "płeć"],
        *["СемейноеПоложение", "Cinsiyeti", "jenis_kelamin", "客户性别", "is_pregnant", "agama"],
    ]
    plain = ["white_goods", "single_payment", "essex", "generous", "originator", "trace", "manager"]
    found = data({name: RNG.integers(0, 2, N) for name in [*names, *plain]})
    assert list(found.excluded) == names == list(found.audit)


@pytest.mark.parametrize(
    ("levels", "protected"),
    [
        (["Männlich", "Weiblich", "Divers"], True),
        (["H", "M"], True),
        (["M"] * 14 + ["F"], True),
        (["M", "S", "D", "W"], True),
        (["Male", "Female", "Company"], True),
        (["White", "Other"], True),
        (["Soltero", "Casado", "Viudo", "Unión libre"], True),
        (["Black or African American", "White", "Asian", "Not provided"], True),
        (["Hindu", "Muslim", "Other"], True),
        (["男", "女"], True),
        (["black", "white", "red", "silver"], False),
        (["single", "joint"], False),
        (["S", "M", "L"], False),
    ],
)
def test_protected_by_values(levels, protected):
    assert ("q" in data({"q": pick(*levels)}).excluded) == protected
    assert "q" in data({"q": pick(*levels)}, keep="q").train.X


def test_postcodes():
    columns = {
        "PLZ": RNG.integers(10_000, 10_300, N),
        "where": pick("M1 4BT", "SW1A 1AA", "B2 4QA"),
    }
    assert all(why.kind == "postcode" for why in data(columns).excluded.values())
    assert len(data(columns).excluded) == 2


@pytest.mark.parametrize("model", ["scorecard", "ridge"])
@pytest.mark.parametrize("name", ["Edad del cliente", "card_holder_age"])
def test_points_never_fall_with_age(name, model):
    age = 20 + (DRAW * 65).astype(int)
    card = fit({name: age}, 2 - ((age - 48) / 15) ** 2, model=model)
    scored = card.score(pd.DataFrame({name: [*range(18, 101), 200]}))
    assert scored["points"].is_monotonic_increasing and scored["points"].nunique() > 1
    assert list(scored["decision"] == "refer") == [False] * 83 + [True]
    free = fit({"machine_age": age - 20}, 2 - ((age - 48) / 15) ** 2, model=model)
    assert np.diff(free.characteristics[0].points[:-2]).min() < 0


def test_an_age_with_answers_out_of_order_is_left_out():
    years = np.where(DRAW < 0.2, "65 or older", RNG.integers(18, 62, N).astype(str))
    found = data({"age": years, "age band": pick("18-25", "26-61", "Senior")})
    assert list(found.excluded) == ["age", "age band"]
    assert (found.audit["age"] == "62 or more").sum() == (DRAW < 0.2).sum()


SEX_AND_MARRIAGE = """
    Gioi tinh, Tình trạng hôn nhân, 고객성별, 결혼여부, الجنس, الحالة_الاجتماعية, kön,
    civilstånd, लिंग, वैवाहिक स्थिति, เพศ, สถานภาพสมรส, Køn, kjonn, sukupuoli, siviilisääty,
    Pohlaví, rodinny_stav, nem,
    csaladi_allapot, Φύλο, מגדר, מצב משפחתי, جنسیت, стать, jantina, kasarian, jinsia, লিঙ্গ, spol,
    stare_civila, estado_personal, public_assistance, ReceivesWelfare, bolsa_familia, 생계급여
"""


def test_protected_in_many_languages():
    names = [name.strip() for name in SEX_AND_MARRIAGE.split(",")]
    plain = ["आय", "kon_saldo", "نوع العميل", "welder", "snapshot", "nem_fizetett"]
    flags = np.random.default_rng(0).integers(0, 2, (len(names) + len(plain), N))
    found = data(dict(zip([*names, *plain], flags, strict=True)))
    assert found.left_out("protected") == names == list(found.audit)


def test_each_language_has_words_for_the_main_questions():
    assert len(languages()) >= 30
    for language, lists in languages().items():
        assert lists["protected"] and lists["assistance"] and lists["levels"], language


@pytest.mark.parametrize(
    ("name", "levels", "protected"),
    [
        ("q", ["Nam", "Nữ"], True),
        ("q", ["Độc thân", "Đã kết hôn"], True),
        ("q", ["남", "여"], True),
        ("q", ["ذكر", "أنثى"], True),
        ("q", ["Gift", "Ogift", "Sambo"], True),
        ("q", ["पुरुष", "महिला"], True),
        ("q", ["Da", "Nu"], False),
        ("q", ["M", "W"], True),
        ("pay_frequency", ["M", "W"], False),
        ("Zahlweise", ["M", "W"], False),
        ("salary_cycle", ["M", "F"], False),
        ("company_size", ["S", "M"], False),
        ("risk_level", ["H", "M"], False),
        ("business_owner", ["M", "W"], True),
        ("income_earner", ["M", "F"], True),
        ("car_colour", ["black", "white"], False),
        ("vehicle_country", ["Japan", "Germany"], False),
        ("home_country", ["Peru", "Chile"], True),
        ("home_nation", ["Japan", "Germany"], True),
        ("origin", ["Peru", "Chile"], True),
        ("origin", ["web", "branch"], False),
        ("application_origin", ["a", "b"], False),
        ("income_source", [*["Salary", "Pension"] * 20, "Public assistance"], True),
        ("income_source", ["Salary", "Self", "Disability pension"], True),
        ("employment", ["Employed", "Retired", "Disabled"], True),
        ("income_source", ["Salary", "Online sales", "Public assistance"], True),
        ("autopay", ["Enabled", "Disabled"], False),
        ("household", ["Couple", "Alone", "Family", "Single parent"], True),
        ("tratamiento", ["Sr.", "Sra."], True),
        ("residency", ["Citizen", "Visa"], True),
        ("card", ["Visa", "Mastercard"], False),
        ("bank", ["State Bank of India", "Indian Bank"], False),
        ("industry", ["Health care and social assistance", "Retail"], False),
    ],
)
def test_the_name_and_the_levels_together(name, levels, protected):
    assert (name in data({name: pick(*levels)}).excluded) == protected


def test_only_a_person_has_a_protected_age():
    adults = 18 + (DRAW * 60).astype(int)
    things = [
        "building_age",
        "home_age",
        "age_of_car",
        "edad del edificio",
        "возраст здания",
        "건물연령",
    ]
    things += ["account_age_months", "avg_age_of_accounts", "age_oldest_trade"]
    people = [
        "account_holder_age",
        "car_owner_age",
        "home_owner_age",
        "age_at_loan",
        "Ålder",
        "العمر",
        "आयु",
    ]
    columns = dict.fromkeys([*things, *people], adults)
    columns["kiln_age"] = np.random.default_rng(0).gamma(6, 7, N).round()
    assert data(columns).study.age == people


def test_an_old_building_may_cost_points():
    age = np.random.default_rng(0).gamma(6, 7, N).round()
    card = fit({"building_age": age}, (42 - age) / 12)
    new, old = card.score(pd.DataFrame({"building_age": [20, 70]}))["points"]
    assert new > old + 50


@pytest.mark.parametrize("name", ["age", "age_scaled"])
def test_a_scaled_age_is_scored_as_an_age(name):
    years = np.random.default_rng(0).gamma(4, 8, N)
    found = data({name: (years - years.mean()) / years.std()})
    assert name in found.train.X and found.study.age == [name]
    assert data({name: -365 * (18 + years)}).excluded[name].kind == "unordered age"
