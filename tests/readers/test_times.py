from datetime import UTC, datetime
from functools import partial

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from eigenwalk.core.errors import InputError
from eigenwalk.pipeline.store.graphs import open_graph, write_graph
from eigenwalk.readers.convert import as_graph

MOMENTS = [datetime(2021, 3, 14, 15, 9, tzinfo=UTC), datetime(2020, 2, 1, 8, 0, tzinfo=UTC)]


def times_of(graph):
    arcs = graph.adjacency.tocoo()
    return {(graph.nodes[a], graph.nodes[b]): time for a, b, time in zip(arcs.row, arcs.col, graph.times, strict=True)}


def timed(*cells):
    return "from\tto\twhen\n" + "".join(f"a\tb{at}\t{cell}\n" for at, cell in enumerate(cells))


@given(st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef"), st.integers(-5, 50))), st.booleans())
def test_each_arc_keeps_its_first_time(tmp_path_factory, rows, directed):
    rows = [*rows, ("a", "b", 7), ("x", "y", 1)]
    first = {}
    for a, b, time in sorted(rows, key=lambda row: -row[2]):
        first |= dict.fromkeys([(a, b), (b, a)][: 2 - directed] if a != b else [], time)
    frame = pd.DataFrame(rows, columns=["source", "target", "t"])
    graph = as_graph(frame, time="t", directed=directed)
    write_graph(path := tmp_path_factory.mktemp("times") / "g", graph)
    assert times_of(open_graph(path)) == first
    assert times_of(graph.undirected) == times_of(as_graph(frame, time=3))
    for part in (as_graph(graph, component="largest"), graph.with_arcs(sparse.triu(graph.adjacency, format="csr"))):
        assert times_of(part).items() <= first.items()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d %H:%M",
        "%Y/%m/%d %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y %H:%M",
        "%d.%m.%Y, %H:%M",
        "%d %b %Y %H:%M",
        "%d-%b-%y %H:%M",
        "%B %d, %Y %I:%M %p",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%H:%M %d/%m/%Y",
        "%a %d/%m/%Y %H:%M",
        "%d. %m. %Y %H:%M",
        "%m %d, %Y %H:%M",
        "%Y-%m-%d %I:%M %p UTC",
    ],
)
def test_dates_as_people_spell_them(read, spelling):
    graph = read(timed(*(moment.strftime(spelling) for moment in MOMENTS)), time="when", directed=True)
    assert graph.times.tolist() == [moment.timestamp() for moment in MOMENTS]


def test_zones_clocks_and_typed_times(read):
    assert read(timed("1970-01-01T02:00+01:00", "1970-01-02"), time=3, directed=True).times.tolist() == [3600, 86400]
    assert read(timed("0:01", "25:00:01"), time=3, directed=True).times.tolist() == [60, 90001]
    frame = pd.DataFrame({"from": ["a", "a"], "to": ["b", "c"], "at": MOMENTS})
    seconds = [moment.timestamp() for moment in MOMENTS]
    assert read(frame.to_parquet(), "x.parquet", time="at", directed=True).times.tolist() == seconds
    assert as_graph(nx.from_pandas_edgelist(frame, "from", "to", "at", nx.DiGraph), time="at").times.tolist() == seconds
    assert read("% asym positive\n1 2 1 50\n1 2 1 40\n", time=4).times.tolist() == [40]


@pytest.mark.parametrize(("answer", "day"), [(0, 31), (1, 1)])
def test_days_and_months_that_could_be_either_are_asked_about(read, follow_advice, answer, day):
    graph, options = follow_advice(partial(read, timed("1/1/1970", "01/02/1970"), time=3, directed=True), answer)
    assert (list(options), graph.times.tolist()) == (["time_format"], [0, day * 86400])


@pytest.mark.parametrize(
    "cells",
    [
        ("13/01/2020", "01/14/2020"),
        ("2020-01-01", "2020-14-01"),
        ("2020-01-01", "2020-02-30"),
        ("2020-01-01", "today"),
        ("2020-01-01", "March 3"),
        ("2020-01-01", "March 13"),
        ("2020-01-01", ""),
        ("14/03/2020", "14 March 2020"),
        ("5", "soon"),
        ("5", "NA"),
    ],
)
def test_what_is_no_time_is_refused_by_line(read, cells):
    with pytest.raises(InputError, match="line 3: the time"):
        read(timed(*cells), time=3)


@pytest.mark.parametrize("zone", ["GMT+0200", "GMT+0200 (Eastern European Time)", "UTC+02:00", "GMT+2", "+0200"])
def test_an_offset_keeps_its_sign(read, zone):
    assert read(timed(f"Thu Jan 01 1970 03:00:00 {zone}"), time=3, directed=True).times.tolist() == [3600]


def test_a_zone_that_is_only_a_name_does_not_pass_for_utc(read):
    with pytest.raises(InputError, match=r"line 2.*time_format"):
        read(timed("Jan 1 1970 03:00 EST"), time=3)


@pytest.mark.parametrize(
    ("cells", "time_format"),
    [(("23/11/28", "23/12/01"), "%y/%m/%d"), (("28112023", "01122023"), "%d%m%Y"), (("231128", "231201"), "%y%m%d")],
)
def test_formats_that_disagree_are_asked_about(read, cells, time_format):
    with pytest.raises(InputError, match=f'`time_format: "{time_format}"` .[^)]*from 2023-11-28 to 2023-12-01'):
        read(timed(*cells), time=3)
    assert read(timed(*cells), time=3, time_format=time_format, directed=True).times.tolist() == [
        1701129600,
        1701388800,
    ]


def test_a_column_named_date_may_hold_a_spreadsheets_days(read):
    text = "from,to,date\na,b,45361\nb,c,45362.5\n"
    days = [datetime(2024, 3, 10, tzinfo=UTC).timestamp(), datetime(2024, 3, 11, 12, tzinfo=UTC).timestamp()]
    assert read(text, time="date", directed=True).times.tolist() == days
    assert read(text, time="date", time_format="number", directed=True).times.tolist() == [45361, 45362.5]


def test_day_first_still_settles_the_order(read):
    for day_first, day in ((True, 31), (False, 1)):
        assert read(timed("01/02/70"), time=3, day_first=day_first, directed=True).times.tolist() == [day * 86400]
