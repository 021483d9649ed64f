import json
import random

import pytest
from report.browsers import chromium, opened
from report.made_up import ODD_NAMES, made_up_scores

from eigenwalk.compare.comparison import compare
from eigenwalk.report.page import gallery
from eigenwalk.report.page.costs import find_rankings
from eigenwalk.report.page.grid import MOST_ROWS
from eigenwalk.report.page.listings import absent_grid, score_grids
from eigenwalk.report.spending import Spent, find_spending


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def folded(browser, odd_study, tmp_path, request):
    with opened(browser, odd_study[0] / "results/report.html", tmp_path, request.param) as page:
        yield page


@pytest.fixture
def page(folded):
    folded.eval_on_selector_all("details", "folds => folds.forEach(fold => fold.open = true)")
    return folded


def test_the_rest_is_folded_and_the_menu_stays_in_view_to_open_it(folded):
    assert folded.locator("img:visible").count() == 1 and not folded.locator("#metrics table").is_visible()
    folded.click("nav a[href='#metrics']")
    assert folded.inner_text("#metrics").count("Adjusted mutual information") == 1
    assert folded.evaluate("scrollY") > 1000 and folded.locator("nav").bounding_box()["y"] == 0


def test_a_study_without_answers_can_be_explored(folded):
    folded.select_option("#graph-choice", index=1)
    folded.wait_for_selector("#nodes[aria-busy=false]")
    folded.fill("#node-search input", ODD_NAMES[0])
    folded.press("#node-search input", "Enter")
    assert folded.inner_text("#node-card h3") == ODD_NAMES[0]
    assert set(folded.locator("#node-neighbors button").all_inner_texts()[:2]) == {ODD_NAMES[1], "b"}
    assert "answers: {links: 10}" in folded.inner_text("#node-links")


def test_the_page_fits_and_shows_names_as_text(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0) && document.images.length > 5")
    assert page.locator("section").first.get_attribute("id") == "headline"
    assert all(name in page.inner_text("#comparisons") for name in (*ODD_NAMES[:3], "</script><img src=x>"))
    assert page.locator("main b").count() == 0
    assert "dim 128 is too large" in page.inner_text("#skipped")
    assert "gives no vectors" not in page.inner_text("#skipped"), "a metric that does not apply is no skip"
    assert "ring.tsv" in page.inner_text("#graphs")
    assert page.locator("#costs canvas").count() == 2
    hidden = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
    assert page.eval_on_selector_all("#skipped .scroll, #graphs .scroll:has(.wraps)", hidden) == 0


def test_tables_sort_and_filter(page):
    grid = page.locator("#scores .grid").first
    column = grid.locator("th").all_inner_texts().index("Silhouette") + 1

    def values():
        return [
            float(text.split()[0]) if text else None
            for text in grid.locator(f"td:nth-child({column})").all_inner_texts()
        ]

    known = [value for value in values() if value is not None]
    assert len(set(known)) > 2
    for falling in (True, False):
        grid.get_by_role("button", name="Silhouette").click()
        assert values() == [*sorted(known, reverse=falling), None, None]

    grid.locator("input").fill("=1+1 AUTO")
    assert grid.locator("tbody tr:visible").count() == 1
    assert grid.locator("output").inner_text() == "1 of 6 rows"
    grid.locator("input").fill(f"{ODD_NAMES[2]} (dim=2)")
    assert grid.locator("tbody tr:visible td:nth-child(2)").all_inner_texts() == ["dim=2"] * 2
    grid.locator("input").fill("")
    assert grid.locator("tbody tr:visible").count() == 6


def test_the_first_screen_names_the_study_and_each_winner(page):
    assert page.inner_text("h1") == "study" and page.locator("#overview td").count() == 3
    assert "clear" in page.inner_text("#overview tbody") and page.locator("[title], svg title").count() == 0
    box = page.locator("#overview table").bounding_box()
    assert box["y"] + box["height"] < 800
    scroll = page.locator("#scores .scroll").first
    before = scroll.locator("td").first.bounding_box()["x"]
    scroll.evaluate("box => box.scrollLeft = 999")
    assert scroll.locator("td").first.bounding_box()["x"] == before
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 23, 29)"


def test_every_link_leads_somewhere_and_figures_enlarge(page, odd_study):
    addresses = page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))")
    assert all(each.startswith("data:") or page.locator(each).count() == 1 for each in addresses)
    for suffix in ("PDF", "CSV"):
        with page.expect_download() as waiting:
            page.get_by_role("link", name=suffix).first.click()
        file = waiting.value
        assert file.path().read_bytes() == (odd_study[0] / "results/figures" / file.suggested_filename).read_bytes()
    page.locator(".enlarge").first.click()
    box = page.locator("dialog img").bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"] and box["y"] + box["height"] <= 800
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()


def test_settings_sort_and_filter_by_value_also_after_going_back(page):
    page.click("nav a[href='#scores']")
    grid = page.locator("#scores .grid").first
    values = ["q=20", "q=0.5", "q=2", "q=0.25", "q=1e-05", "q=10"]
    grid.locator("td:nth-child(2)").evaluate_all(
        "(cells, values) => cells.forEach((cell, at) => cell.textContent = values[at])", values
    )
    grid.get_by_role("button", name="Setting", exact=True).click()
    assert grid.locator("td:nth-child(2)").all_inner_texts() == sorted(values, key=lambda each: float(each[2:]))
    for typed in ("q=2", "q = 2.0"):
        grid.locator("input").fill(typed)
        assert grid.locator("tbody tr:visible td:nth-child(2)").all_inner_texts() == ["q=2"]
    grid.locator("input").fill("auto")
    page.goto("data:text/html,elsewhere")
    page.go_back()
    page.wait_for_timeout(200)
    assert grid.locator("tbody tr:visible").count() == (2 if grid.locator("input").input_value() else 6)


def test_printing_loses_no_column(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 900})
    assert page.evaluate(
        "[...document.querySelectorAll('td')].every(cell => cell.getBoundingClientRect().right <= 700)"
    )


def test_a_large_sweep_is_cut_and_says_so_but_keeps_every_reason():
    rng = random.Random(0)
    scores = made_up_scores(lambda row: rng.random(), {"laplacian": {"dim": list(range(1, 2502))}}, replicates=1)
    (grid,) = score_grids(scores)
    assert len(grid.rows) == MOST_ROWS
    assert "2,501" in grid.note
    keys = {"graph": "g", "method": "laplacian", "task": "classification", "metric": "micro_f1", "replicate": 0}
    rows = [
        keys | {"dim": dim, "status": "skipped", "note": "rare" if dim == 2501 else "common"} for dim in range(1, 2502)
    ]
    assert [(row[3].text, row[-1].text) for row in absent_grid(scores, rows, []).rows] == [
        ("2,500", "skipped: common"),
        ("1", "skipped: rare"),
    ]


def test_past_the_size_limit_the_figures_say_what_they_lose(odd_study, monkeypatch):
    folder, scores = odd_study[0] / "results/figures", made_up_scores(lambda row: 0.5, ["m"])
    index = json.loads((folder / "captions.json").read_text("utf-8"))
    assert "To keep" not in gallery.make_gallery(folder, index, scores, True).note
    monkeypatch.setattr(gallery, "_MOST_BYTES", 30_000)
    cut = gallery.make_gallery(folder, index, scores, True)
    shown = [*cut.leading, *(picture for each in cut.others.values() for picture in each)]
    left_out = len(index["figures"]) - len(shown) - len(cut.timed)
    assert f"leaves out {left_out} figures and the PDF or CSV of {len(shown)} figure" in cut.note


def test_the_cheapest_is_taken_from_the_methods_that_tie_with_the_best():
    means, seconds = {"best": 0.8, "tied": 0.799, "poor": 0.3}, {"best": 9, "tied": 2, "poor": 1}
    noise = {"best": (0.01, 0, -0.01), "tied": (-0.01, 0, 0.01), "poor": (0, 0, 0)}
    scores = made_up_scores(lambda row: means[row["method"]] + noise[row["method"]][row["replicate"]], list(means))
    spent = {(scores.named("g"), scores.named(name), False): Spent(0, each, 0) for name, each in seconds.items()}
    (ranking,) = find_rankings(compare(scores, "classification", "micro_f1"), spent)
    assert ranking.cheapest.method.name == "tied"


def test_an_embedding_costs_its_walks_too():
    scores = made_up_scores(lambda row: 0.5, {"deepwalk": {}}, replicates=1)
    embeddings = [{"graph": "g", "method": "deepwalk", "trained_on": "whole graph", "path": "e", "walks_path": "w"}]
    costs = [
        {"rule": path, "path": path, "task": None, "seconds": seconds, "cpu_seconds": seconds, "peak_memory_mb": memory}
        for path, seconds, memory in (("e", 2.0, 100.0), ("w", 3.0, 300.0), ("other", 50.0, 900.0))
    ]
    assert list(find_spending(scores, embeddings, costs).values()) == [(5, 5, 300)]
