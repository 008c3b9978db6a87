"""The page in a real browser. Needs Chromium and the `playwright` package."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

MARKUP = '</code></td><script>alert(1)</script><img src="x.png" onerror="alert(1)">'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, live, jev, counts_file, state, tmp_path):
    """The page, open. It must have asked for nothing else, raised no error and shown no dialog."""
    rows = [
        {"signature": "b", "count": 1200},
        {"signature": MARKUP, "count": 30, "counts": [{"project": MARKUP, "count": 30}]},
    ]
    counts_file(*rows, {"signature": "a", "class": "timeout", "count": 9}, path=state / "failure_counts.json")
    live.run("make", "make: command not found", 127)
    jev("report", "--html", path := tmp_path / "report.html")
    page, heard = browser.new_page(offline=True), []
    page.on("request", lambda request: heard.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: heard.append(what))
    page.goto(path.as_uri())
    yield page
    assert heard == [path.as_uri()]
    page.close()


def column(page, number):
    return page.locator(f"#failures tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_markup_stays_text(page):
    assert column(page, 2)[1] == MARKUP
    assert page.locator("img").count() == 0


def test_columns_sort_both_ways(page):
    assert column(page, 1) == ["1,200", "30", "9", "1"]
    page.get_by_role("button", name="Count").click()
    assert column(page, 1) == ["1", "9", "30", "1,200"]
    page.get_by_role("button", name="Failure", exact=True).press("Enter")
    assert column(page, 2)[1:3] == ["a", "b"]


def test_the_filter_matches_every_word(page):
    page.get_by_label("Filter the failures").fill("TIMEOUT shop")
    assert column(page, 2) == ["a"]
    assert page.locator("#shown").inner_text() == "1 of 4"


def test_a_long_list_starts_short_but_sorts_and_filters_whole(page, jev, tmp_path):
    jev("report", "--top", 2, "--html", path := tmp_path / "short.html")
    short = page.context.browser.new_page(offline=True)
    short.goto(path.as_uri())
    short.get_by_role("button", name="Count").click()
    assert column(short, 1) == ["1", "9"]
    short.get_by_label("Filter the failures").fill("1,200")
    assert column(short, 2) == ["b"]
    short.get_by_label("Filter the failures").fill("")
    short.get_by_role("button", name="Show all 4").click()
    assert len(column(short, 1)) == 4


def test_the_charts_are_drawn_to_scale(page):
    bars = [bar.bounding_box()["width"] for bar in page.locator(".classes i").all()]
    assert bars[0] / bars[1] == pytest.approx(1231 / 9, rel=0.05)
    assert max(bar.bounding_box()["height"] for bar in page.locator(".bars i").all()) > 100


def test_it_follows_the_colour_scheme_and_fits_a_phone(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert all(cell.bounding_box()["x"] < 380 for cell in page.locator("#failures td:visible").all())
