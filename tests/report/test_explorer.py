import base64
import gzip
import json
import re
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from report.browsers import chromium, firefox, opened
from report.made_up import eigenwalk, made_up_scores

from eigenwalk import as_graph, embed, load_embedding
from eigenwalk.catalog.answers import AnswerSettings
from eigenwalk.pipeline.plan.dag import make_plan
from eigenwalk.pipeline.plan.maps import PlannedMap
from eigenwalk.pipeline.store.results import write_answer
from eigenwalk.report.page import answers, explorer, node_map
from eigenwalk.report.page.write import without_ids
from eigenwalk.study.config import build_study

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("explorer")]

HOSTILE = ["</script><b>secret", "=secret{a|b}", "secret 東京 \"'&amp;"]
PEOPLE = [*HOSTILE, *(f"secret{number}" for number in range(3, 90))]


@pytest.fixture(scope="module")
def answered_study(tmp_path_factory):
    """Three groups, of which some nodes have two labels and some none. And ratings, with the same ids on both sides."""
    folder, rng = tmp_path_factory.mktemp("answered"), np.random.default_rng(0)
    group = np.arange(90) % 3
    pairs = np.argwhere(np.triu(rng.random((90, 90)) < np.where(group[:, None] == group, 0.4, 0.01), 1))
    edges = [*np.array(PEOPLE)[pairs], ["secret-alone"] * 2, ["secret7", "SECRET7"]]
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(folder / "people.csv", index=False)
    labels = [(PEOPLE[at], f"team {group[at]}") for at in range(3, 90)] + [(each, "extra") for each in PEOPLE[3:40:3]]
    labels.append(("secret-unknown", "team 0"))
    pd.DataFrame(labels, columns=["node", "label"]).to_csv(folder / "labels.csv", index=False)
    liked = np.argwhere(rng.random((30, 40)) < np.where(np.arange(30)[:, None] % 2 == np.arange(40) % 2, 0.6, 0.02))
    (folder / "ratings.csv").write_text("user,film\n" + "".join(f"secret{u},secret{f}\n" for u, f in liked))
    study = {
        "replicates": 1,
        "graphs": {
            "people": {"path": "people.csv", "labels": "labels.csv"},
            "ratings": {"path": "ratings.csv", "bipartite": True},
        },
        "methods": {"laplacian": {"dim": 4}, "degree": {}, "katz": {}},
        "tasks": {"link_prediction": {"non_edges": "degree"}},
        "answers": {"labels": True, "clusters": True, "links": 3, "method": {"links": "laplacian"}},
        "figures": {"kinds": ["embedding", "matrix", "spectrum"], "limit": 1, "dpi": 50},
    }
    eigenwalk(folder, study, "--cores", "1")
    return folder, study


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def results(answered_study):
    return answered_study[0] / "results"


@pytest.fixture
def page(browser, results, tmp_path, request):
    with opened(browser, results / "report.html", tmp_path, getattr(request, "param", 1280)) as page:
        yield page


def find(page, text):
    page.fill("#node-search input", text)
    page.press("#node-search input", "Enter")
    return dict(zip(*(page.locator(f"#node-card {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))


def listed(page, name):
    return page.locator(f"#node-{name} li > :first-child").all_inner_texts()


def test_a_search_shows_what_the_answer_files_say(page, results):
    labels, clusters, links = (
        pd.read_parquet(results / f"answers/people/{name}.parquet") for name in ("labels", "clusters", "links")
    )
    vectors = load_embedding(results / "answers/people/embedding.parquet")
    for node in HOSTILE:
        facts, likeliest = find(page, node), labels[labels.node == node].iloc[0]
        assert page.inner_text("#node-card h3") == node and facts["Label"] == "unknown"
        assert facts["Cluster"] == str(clusters.set_index("node").cluster[node])
        assert f"{likeliest.label} ({likeliest.probability:.0%})" in facts["Predicted label"]
        assert listed(page, "links") == list(links[links.source == node].target) != []
        assert set(listed(page, "neighbors")) == set(vectors.neighbors(node).index)
    assert page.locator("main b").count() == 0
    assert find(page, "secret3")["Label"] == "extra, team 0"
    assert find(page, "secret-alone")["On the map"] == "no, it has no edges"
    assert find(page, "nobody") == {} and "There is no “nobody”" in page.inner_text("#node-card")


def test_an_id_on_both_sides_is_two_nodes(page, results):
    page.select_option("#graph-choice", "ratings")
    page.wait_for_selector("#color-choice option[value=Side]", state="attached")
    find(page, "secret1")
    assert page.locator("#node-card li").all_inner_texts() == ["secret1 (left)", "secret1 (right)"]
    page.get_by_role("button", name="secret1 (left)").click()
    links = pd.read_parquet(results / "answers/ratings/links.parquet")
    assert listed(page, "links") == [f"{each} (right)" for each in links[links.source == "secret1"].target] != []
    find(page, "secret1 (right)")
    assert listed(page, "links") == [] and {each.split()[1] for each in listed(page, "neighbors")} == {"(right)"}


def place_of(page, node):
    """On the screen."""
    box = page.locator("#map").bounding_box()
    convert = "id => explorer.map.chart.convertToPixel('grid', explorer.nodes.position(explorer.nodes.ids.indexOf(id)))"
    return np.array(page.evaluate(convert, node)) + np.array([box["x"], box["y"]]) + 1


def wait_for_zoom(page):
    page.wait_for_function("() => explorer.map.readWindow().every(([start, end]) => end - start < 95)")


def test_the_mouse_and_the_keys_move_the_map_and_pick_nodes(page):
    def spread():
        return np.linalg.norm(place_of(page, "secret4") - place_of(page, "secret5"))

    page.locator("#map").scroll_into_view_if_needed()
    whole = spread()
    page.mouse.move(*place_of(page, "secret4"))
    page.mouse.wheel(0, -500)
    wait_for_zoom(page)
    assert spread() > 1.05 * whole
    find(page, HOSTILE[0])
    page.focus("#map")
    for key in "++++":
        page.keyboard.press(key)
    page.mouse.move(*(before := place_of(page, HOSTILE[0])))
    assert page.inner_text("#tip").startswith(HOSTILE[0])
    page.mouse.down()
    page.mouse.move(*(before + 10), steps=2)
    page.mouse.up()
    assert place_of(page, HOSTILE[0]) == pytest.approx(before + 10, abs=2)
    page.keyboard.press("ArrowRight")
    assert place_of(page, HOSTILE[0])[0] < before[0]
    page.keyboard.press("0")
    assert spread() == pytest.approx(whole)
    find(page, "")
    page.press("#map", "Enter")
    assert "secret" in page.inner_text("#node-card h3").lower()


@pytest.mark.parametrize("page", [375], indirect=True)
def test_fingers_zoom_and_pick_nodes(page):
    page.locator("#map").scroll_into_view_if_needed()
    x, y = place_of(page, "SECRET7")
    page.touchscreen.tap(x, y)
    assert np.linalg.norm(place_of(page, page.inner_text("#node-card h3")) - [x, y]) < 3
    screen, middle = page.context.new_cdp_session(page), page.locator("#map").bounding_box()["y"] + 150
    for kind, gap in [("touchStart", 20), *(("touchMove", gap) for gap in range(30, 100, 10))]:
        fingers = [{"x": 170 - gap, "y": middle}, {"x": 170 + gap, "y": middle}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    wait_for_zoom(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && visualViewport.scale === 1")


def test_colours_follow_the_choice_and_a_group_can_stand_alone(page, results):
    assert "extra (13)" in page.locator("#legend button").all_inner_texts()
    page.select_option("#color-choice", "Cluster")
    sizes = pd.read_parquet(results / "answers/people/clusters.parquet").query("cluster >= 0").cluster.value_counts()
    assert set(page.locator("#legend button").all_inner_texts()) == {f"{key} ({size})" for key, size in sizes.items()}
    page.locator("#legend button").first.click()
    drawn = page.evaluate("explorer.map.chart.getOption().series.slice(0, -1).map(each => each.data.length)")
    assert drawn == [sizes.sum() - sizes.max(), sizes.max()]


def test_answers_download_and_say_why_they_differ_from_the_winner(page, results):
    for name in ("answers/people/links.csv", "answers/ratings/embedding.parquet"):
        with page.expect_download() as waiting:
            page.get_by_role("link", name=name).click()
        assert waiting.value.suggested_filename == "-".join(name.split("/")[1:])
        assert waiting.value.path().read_bytes() == (results / name).read_bytes()
    assert "“Who wins” names katz, but the study names this method" in page.inner_text("#answers")


def test_the_filter_tells_the_method_degree_from_the_setting(page):
    page.click("nav a[href='#scores']")
    grid = page.locator("#scores .grid", has_text="non_edges=degree")
    for typed in ("degree", "method=degree"):
        grid.locator("input").fill(typed)
        assert set(grid.locator("tbody tr:visible td:first-child").all_inner_texts()) == {"degree"}


def test_firefox_finds_a_node_and_zooms(results, tmp_path):
    with firefox(tmp_path / "profile") as browser:
        browser.open(shutil.copy(results / "report.html", tmp_path / "report.html"))
        browser.evaluate("document.querySelector('#node-search input').focus()")
        browser.type(f"{HOSTILE[0]}\n")
        assert browser.evaluate("return document.querySelector('#node-card h3').textContent") == HOSTILE[0]
        browser.evaluate("byId('map').focus()")
        browser.type("0+")
        start, end = browser.evaluate("return explorer.map.readWindow()[0]")
        assert end - start == pytest.approx(100 / 1.5, abs=0.01)
        assert browser.evaluate("return document.querySelectorAll('.chart canvas').length") == 3
        assert browser.logged == []


def everything_in(report):
    """The page's text, and all that it embeds."""
    page = report.read_text("utf-8")
    files = [base64.b64decode(each) for each in re.findall(r";base64,([\w+/=]+)", page)]
    return b"".join([page.encode(), *(gzip.decompress(each) if each[:2] == b"\x1f\x8b" else each for each in files)])


def test_a_setting_leaves_out_every_id_and_computes_nothing(browser, answered_study, tmp_path):
    folder, study = answered_study
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    report = tmp_path / "results/report.html"
    assert all(each in everything_in(report) for each in (b"holds node ids", b"secret-unknown", b"look alike"))
    eigenwalk(tmp_path, study | {"display": {"node_ids": False}}, command="tables")
    assert b"secret" not in everything_in(report).lower()
    with opened(browser, report, tmp_path) as page:
        assert "holds no node ids" in page.inner_text("header") and "incomplete" not in page.inner_text("body")
        assert {each.get_attribute("download").split("-")[0] for each in page.locator("a[download]").all()} == {
            "spectrum"
        }
        across = page.evaluate("explorer.nodes.x")
        assert len(across) == 91 and across == sorted(across)


def test_messages_lose_their_ids_too():
    listed = {"status": "ok", "note": "2 listed ids are not in the graph, such as secret1, secret2"}
    failed = {"status": "missing", "note": "a job failed: see x.log (vectors are missing for 1 nodes: secret1)"}
    assert without_ids(listed)["note"] == "2 listed ids are not in the graph"
    assert "secret" not in without_ids(failed)["note"]


def test_past_the_limits_the_map_is_a_sample_and_says_so(tmp_path, monkeypatch):
    def view(most_held, embeddings):
        monkeypatch.setattr(node_map, "MOST_HELD", most_held)
        origins = [{"method": "m", "setting": ""}]
        found = node_map.map_nodes(ring, embeddings, origins=origins, with_neighbors=True, seed=0, threads=1)
        write_answer(tmp_path / "map", found)
        maps = [PlannedMap(name, "", "map", {}) for name in "gh"]
        (shown,), absent = explorer.make_views(tmp_path, scores, maps, AnswerSettings(), True)
        assert absent == ["To keep this file small, it leaves out the map of h."]
        return shown.caption, json.loads(gzip.decompress(base64.b64decode(shown.address.partition(",")[2])))

    monkeypatch.setattr(node_map, "MOST_DRAWN", 30)
    monkeypatch.setattr(explorer, "_MOST_BYTES", 10)
    ring, scores = as_graph(nx.cycle_graph(100)), made_up_scores(lambda row: 0.5, ["m"], "gh")
    embeddings = [embed(ring, "laplacian", dim=4)]
    caption, nodes = view(100, embeddings)
    assert "A random 30 of the 100 nodes" in caption and nodes["x"].count(None) == 70
    assert {other for other, _ in nodes["lists"]["neighbors"]["items"][50][:2]} == {49, 51}
    caption, nodes = view(99, embeddings)
    assert "the page holds only those" in caption and len(nodes["ids"]) == 30 and nodes["isSample"]
    caption, nodes = view(100, [])
    assert "a layout of its edges" in caption and None not in nodes["x"]


def test_an_answer_past_the_limit_is_not_attached(results, monkeypatch):
    monkeypatch.setattr(answers, "_MOST_BYTES", 1000)
    rows = [{"file": f"answers/people/{name}.csv"} for name in ("links", "labels")]
    assert {file: bool(each) for file, each in answers.attach_answers(results, rows).items()} == {
        "answers/people/links.csv": False,
        "answers/people/labels.csv": True,
    }


def test_a_map_is_one_job_and_embeds_nothing_again(tmp_path):
    values = {"graphs": {"g": {"builtin": "karate"}}, "methods": {"prone": {"dim": [4, 8]}, "jaccard": {}}}
    values |= {"tasks": {"link_prediction": {}}, "figures": False}
    plain, mapped = (make_plan(build_study(values | {"display": {"maps": count}}, tmp_path)) for count in (0, 1))
    (job,) = (job for path, job in mapped.jobs.items() if path not in plain.jobs)
    assert {each.rule for each in job.on_demand.values()} == {"choose_winner"}
