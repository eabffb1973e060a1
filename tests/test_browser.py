"""The page in a real browser, with hostile names in the data."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from support import applications, report

HOSTILE = "<img src=x onerror=alert(1)>"
NAMES = {
    "income": HOSTILE,
    "debt": '债务 $10%-$20% {x}: "a"',
    "home": "_" + "very_long_name" * 8,
    "months": "<script>alert(2)</script>",
}


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH")
    table = (
        applications()
        .replace({"own": "</td><b>$x^2$", "rent": "[a](b) `c` 租房"})
        .rename(columns=NAMES)
    )
    out = report(table, tmp_path_factory.mktemp("hostile"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, events = browser.new_page(viewport={"width": 390, "height": 800}), []
        page.on("request", lambda r: r.url.startswith("data:") or events.append(r.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.goto((out / "index.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        yield page, events, out
        browser.close()


def test_it_is_one_quiet_file(visit):
    _, events, out = visit
    assert events == [(out / "index.html").as_uri()]
    assert (out / "index.html").stat().st_size < 3e6


def test_users_text_stays_text(visit):
    page = visit[0]
    shown = page.inner_text("main")
    assert all(name in shown for name in [*NAMES.values(), "</td><b>$x^2$", "[a](b) `c` 租房"])
    assert page.locator("script, img[onerror]").count() == 0


def test_figures_and_formulas_are_drawn(visit):
    page = visit[0]
    images = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt.length > 20)")
    assert len(images) > 20 and all(images)
    assert page.locator("math mfrac").first.bounding_box()["height"] > 20


def test_nothing_overflows_a_phone(visit):
    assert visit[0].evaluate("document.documentElement.scrollWidth") == 390


def test_links_lead_somewhere(visit):
    page = visit[0]
    links = page.evaluate(
        "[...document.links].map(a => !!document.getElementById(a.hash.slice(1)))"
    )
    assert len(links) > 10 and all(links)
    page.click("nav >> text=7. Ridge")
    assert abs(page.locator("#c07_ridge").bounding_box()["y"]) < 100
