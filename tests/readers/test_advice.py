"""One known graph in many layouts. Each gives that graph, at once or with the options that its refusal spells out."""

import random
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenwalk.core.errors import InputError
from eigenwalk.readers.questions import PointsError
from eigenwalk.readers.read import read_graph_file

PAIRS = random.Random(0).sample([(one, other) for one in range(18) for other in range(one)], 63)
RATED = sorted({(1, 1), *random.Random(0).sample([(user, film) for user in range(1, 10) for film in range(1, 13)], 50)})


def table(header, row, pairs=PAIRS):
    """In `row`, a and b are the ends, w a weight, n the row's number, k a code and t a time."""
    cells = (
        {"a": a, "b": b, "w": 1 + n % 4, "n": n, "k": n % 3, "t": 500 + n // 2 * 20} for n, (a, b) in enumerate(pairs)
    )
    return "".join(f"{line}\n" for line in [header, *(row.format(**each) for each in cells)] if line)


def numbers(graph, edges_of):
    def number(node):
        return int("".join(filter(str.isdigit, node)))

    return {tuple(sorted(map(number, pair), reverse=True)): weight for pair, weight in edges_of(graph).items()}


def sideways(*rows, mark=","):
    return "".join(mark.join(map(str, row)) + "\n" for row in rows)


SOURCES, TARGETS = zip(*PAIRS, strict=True)
UNWEIGHTED = {
    "time first": (table("", "{t}\t{a}\t{b}"), {"source": 2, "target": 3}),
    "time first, with classes": (table("", "{t} {a} {b} c{k} c{k}"), {"source": 2, "target": 3}),
    "date first": (table("", "2020-01-0{w},{a},{b}"), {"weight": False}),
    "named time first": (table("t,i,j", "{t},{a},{b}"), {}),
    "row numbers first": (table("", "{n},{a},{b}"), {"source": 2, "target": 3}),
    "fraction first": (table("", "0.{w} {a} {b}"), {"weight": False}),
    "relation first": (table("", "r{k},n{a},n{b}"), {"source": 2, "target": 3}),
    "relation between": (table("", "{a} {k} {b}"), {"source": 1, "target": 3}),
    "unknown names": (table("lab,study,one,two", "l{k},s{w},g{a},g{b}"), {"source": "one", "target": "two"}),
    "id of the row": (table("id,who,whom", "{t}{n},{a},{b}"), {"source": "who", "target": "whom"}),
    "x and y": (table("relation,x_id,x_type,y_id,y_type", "r{k},{a},gene,{b},gene"), {}),
    "named relation code": (table("head,tail,relation", "{a},{b},{k}"), {}),
    "relation code": (table("", "{a} {b} {k}"), {}),
    "rising times": (table("", "{a} {b} {t}"), {}),
    "long ids": (table("", "{a} {b} 9{w}3{k}517"), {}),
    "PubMed id": (table("geneA\tgeneB\tpubmed_id", "g{a}\tg{b}\t1{t}"), {}),
    "p-value": (table("from,to,p.value", "{a},{b},1e-{w}"), {}),
    "part of a name": (table("from,to,pval_score,n_hops", "{a},{b},0.0{w},{w}"), {"weight": False}),
    "teammates": (table("player,teammate", "{a},{b}"), {}),
    "footer": (table("from,to", "n{a},n{b}") + "\nExported by,Ann\n", {"skip_footer": 1}),
    "footer of one cell": (table("from,to", "{a},{b}") + "\nSource: a survey\nMarch\n", {"skip_footer": 2}),
    "distance": (table("from,to,distance_km", "{a},{b},{t}.5"), {}),
    "two rows": (sideways(SOURCES, TARGETS), {}),
    "two rows from pandas": (sideways(["", *range(63)], [0, *SOURCES], [1, *TARGETS]), {}),
    "two rows from numpy": (sideways(*([f"{node:.18e}" for node in row] for row in (SOURCES, TARGETS)), mark=" "), {}),
    "two rows of names": (sideways(*([f"n{node}" for node in row] for row in (SOURCES, TARGETS))), {}),
    "two named rows": (sideways(["source", *SOURCES], ["target", *TARGETS]), {}),
    "short header": (table("u,v,label,features", "{a},{b},0,0.1,0.2,0.3"), {"weight": False}),
    "header of the ends alone": (table("source,target", "{a},{b},x"), {"skip_lines": 1}),
    "colons": (table("", "{a}:{b}"), {"separator": ":"}),
    "dash": (table("from\tto", "n{a}\tn{b}") + "n1\t-\nn2\t-\n", {"missing": "-"}),
    "empty end": (table("from,to", "{a},{b}") + "1,\n,2\n", {"missing": ""}),
    "two marks": (table("from,to", "n{a},n{b}") + "n1,?\nn2,#N/A\n", {"missing": ["#N/A", "?"]}),
    "NA among numbers": (table("from,to", "{a},{b}") + "1,NA\n", {"missing": "NA"}),
    "root": (table("child,parent", "{a},{b}") + "0,-1\n", {"missing": "-1"}),
    "R's NA": (table('"from","to"', '"n{a}","n{b}"') + '"n1",NA\nNA,NA\n', {}),
    "Excel's errors": (table("from;to", "n{a};n{b}") + "#N/A;n1\nn2;#REF!\n", {}),
    "floats": (table("source,target", "{a},{b}.0"), {"ids": "numbers"}),
    "R's powers of ten": (table("", "{a} {b}").replace("10 ", "1e+01 "), {}),
}
WEIGHTED = {
    "third of three": (table("", "{a} {b} {w}"), {}),
    "R without names": (table("V1,V2,V3", "{a},{b},{w}"), {}),
    "pandas without names": (table(",0,1,2", "{n},{a},{b},{w}"), {}),
    "score beside a p-value": (table("g1,g2,pvalue,score", "{a},{b},0.0{w},{w}"), {}),
    "count beside a time": (table("from,to,count,timestamp", "{a},{b},{w},{t}"), {}),
    "wave first": (table("wave,ego,alter,weight", "{k},{a},{b},{w}"), {}),
    "totals": (table("from,to,n", "n{a},n{b},{w}") + "Total,,157\n", {"skip_footer": 1}),
    "foes": (table("from,to,rating", "{a},{b},{w}") + "0,1,-3\n", {"negative_weights": "drop"}),
    "two strengths": (table("from,to,count,score", "{a},{b},{w},{t}"), {"weight": "count"}),
    "double colons": (table("", "{a}::{b}::{w}::99000{t}0"), {"weight": 3}),
    "three rows": (sideways(SOURCES, TARGETS, [1 + n % 4 for n in range(63)]), {"format": "edge_index"}),
    "a missing end without a weight": (table('"from","to","n"', '"n{a}","n{b}",{w}') + '"n1",NA,NA\n', {}),
}


@pytest.mark.parametrize("name", UNWEIGHTED | WEIGHTED)
def test_the_first_answer_to_each_question_gives_the_graph(read, edges_of, follow_advice, name):
    text, advised = (UNWEIGHTED | WEIGHTED)[name]
    graph, options = follow_advice(partial(read, text))
    assert numbers(graph, edges_of) == {pair: 1 + n % 4 * (name in WEIGHTED) for n, pair in enumerate(PAIRS)}
    assert len(graph.nodes) == 18
    assert advised.items() <= options.items()


def test_row_numbers_are_no_sources_where_the_nodes_are_nearly_as_many(read, follow_advice):
    ring = [(at, (at + step) % 20) for at in range(20) for step in (1, 3)][:30]
    graph, options = follow_advice(partial(read, table("", "{n},{a},{b}", ring)))
    assert (options["source"], options["target"], graph.edges, len(graph.nodes)) == (2, 3, 30, 18)


def test_a_matrix_below_the_numbers_of_its_nodes(read, edges_of, follow_advice):
    rows = [[int(abs(one - other) == 1) for other in range(5)] for one in range(5)]
    graph, _ = follow_advice(partial(read, sideways([70, 31, 55, 12, 98], *rows)))
    assert set(edges_of(graph)) == {("31", "70"), ("31", "55"), ("12", "55"), ("12", "98")}


def test_the_other_answer_keeps_what_the_file_says(read, follow_advice):
    graph, options = follow_advice(partial(read, table("from,to,minutes", "{a},{b},{w}")), 1)
    assert (options, graph.adjacency.max()) == ({"weight": "minutes"}, 4)
    assert "-" in follow_advice(partial(read, UNWEIGHTED["dash"][0]), 1)[0].nodes
    assert "1e+01" in read(UNWEIGHTED["R's powers of ten"][0], ids="text").nodes
    assert len(follow_advice(partial(read, table("user,film", "{a},{b}", RATED)), 1)[0].nodes) == 12


@pytest.mark.parametrize("name", ["no", "2020", "cost: €", "null"])
def test_advice_can_be_pasted_whatever_a_column_is_called(read, follow_advice, name):
    assert follow_advice(partial(read, table(f"from,to,{name}", "{a},{b},{w}")), 1)[0].adjacency.max() == 4


def matrix(header, name, entry="1", mark=","):
    rows = (
        [*name(user), *(entry.format(user) if (user, film) in RATED else 0 for film in range(1, 13))]
        for user in range(1, 10)
    )
    return sideways(*([header] if header else []), *rows, mark=mark)


FILMS = [f"f{film}" for film in range(1, 13)]
TWO_SIDED = {
    "named": table("userId,movieId,rating,timestamp", "{a},{b},{w},{t}", RATED),
    "named with ids": table("shop_id;sku_id", "{a};{b}", RATED),
    "unknown names": table("student,teacher", "{a},{b}", RATED),
    "both counted from 1": table("", "{a}\t{b}\t{w}", RATED),
    "MovieLens": table("", "{a}::{b}::{w}::99000{t}0", RATED),
    "with gaps in the numbers": table("", "{a} {b}", [(user, film if film < 9 else 7 * film) for user, film in RATED]),
    "lists of items": "".join(
        f"{at} {' '.join(str(film) for user, film in RATED if user == at)}\n" for at in range(1, 10)
    ),
    "pivot with gaps": matrix(["user", *range(101, 113)], lambda user: [user], "{}").replace(",0", ","),
    "apart": table("", "u{a} f{b}", RATED),
    "matrix": matrix([], lambda user: [], mark=" "),
    "matrix of counts": matrix([], lambda user: [], "{}"),
    "matrix of fractions": matrix([], lambda user: [], "0.{}"),
    "named matrix": matrix(["", *FILMS], lambda user: [f"u{user}"], "{}"),
    "named matrix with a corner": matrix(["user", *FILMS], lambda user: [f"u{user}"], "{}"),
    "matrix from pandas": matrix(["", *range(12)], lambda user: [user - 1]),
    "Matrix Market": table(f"%%MatrixMarket matrix coordinate pattern general\n9 12 {len(RATED)}", "{a} {b}", RATED),
    "KONECT": table("% bip unweighted", "{a} {b}", RATED),
    "Pajek": table("*Vertices 21 9\n*Edges", "{a} {b}", [(user, 9 + film) for user, film in RATED]),
}


@pytest.mark.parametrize("text", TWO_SIDED.values(), ids=TWO_SIDED)
def test_users_never_merge_with_films(read, follow_advice, text):
    graph, _ = follow_advice(partial(read, text))
    users, films = (graph.sides == side for side in (False, True))
    assert (users.sum(), films.sum(), graph.edges, graph.adjacency[users][:, films].nnz) == (9, 12, *[len(RATED)] * 2)
    assert sorted((graph.adjacency[users] > 0).sum(axis=1)) == sorted(
        sum(user == at for user, _ in RATED) for at in range(1, 10)
    )


@pytest.mark.parametrize("header", ["", "source,target", "user_id,friend_id", "citing,cited", "u,v", "a,b"])
def test_one_kind_of_node_is_not_asked_about(read, header):
    assert read(table(header, "{a},{b}", [*PAIRS, (3, 3)])).sides is None


@given(st.integers(0, 10**6), st.integers(12, 60), st.sampled_from([2, 5, 40]), st.booleans())
def test_whole_weights_are_not_taken_for_nodes(tmp_path_factory, seed, size, heaviest, in_order):
    draw = random.Random(seed)
    pairs = draw.sample([(one, other) for other in range(size) for one in range(other)], 3 * size)
    rows = [(*pair, draw.randint(1, heaviest)) for pair in (sorted(pairs) if in_order else pairs)]
    (path := tmp_path_factory.mktemp("whole") / "edges").write_text(sideways(*rows))
    assert read_graph_file(path).adjacency.sum() == 2 * sum(row[2] for row in rows)


def test_dropped_rows_are_counted_and_later_faults_keep_their_lines(read):
    text = '"from","to","n"\n"a","b",1\n"lone",NA,NA\n"NA","a",2\n'
    graph = read(text)
    assert (graph.nodes, graph.loading["rows"], graph.loading["missing_ends"]) == (["NA", "a", "b", "lone"], 3, 1)
    with pytest.raises(InputError, match="line 5: the weight is missing"):
        read(text + '"b","c",NA\n')


def test_rows_without_ends_are_nodes_in_an_export_of_neo4j(read):
    nodes = '"_id","_labels","_start","_end","_type"\n"0",":A",,,\n"1",":B",,,\n"2",":A",,,\n'
    graph = read(nodes + ',,"0","1","LINKS"\n')
    assert (graph.nodes, graph.edges, graph.attributes) == (["0", "1", "2"], 1, {"_labels": [":A", ":B", ":A"]})


def test_ids_that_a_spreadsheet_has_rounded_are_refused(read):
    with pytest.raises(InputError, match=r"line 2.*rounded"):
        read("17,18\n1.23457E+11,17\n")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("x,y", "{a}.5,{b}.25"),
        ("", "{a}.5 {b}.25 {w}.1"),
        ("id,x,y,class", "p{n},{a}.5,-{b}.25,{k}"),
        ("x;y", "{a},5;{b},25"),
    ],
)
def test_points_are_no_edges(read, header, row):
    with pytest.raises(PointsError, match="`points:`"):
        read(table(header, row))


@pytest.mark.parametrize("cell", ["{}", "n{}", "from", '"{}"'])
def test_one_long_row_is_refused_as_such(read, cell):
    with pytest.raises(InputError, match="line 1: one row of 70,000 fields"):
        read(",".join(map(cell.format, range(70_000))))
