"""Tables as pandas, R and spreadsheets write them: the right counts, or a choice to make."""

import io
import warnings

import numpy as np
import pytest

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("error::dbn_lib.TableWarning")

PETS = [[12, 30], [7, 5], [41, 9]]  # cat, dog and fish, by no and yes


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return dl.read_table(io.BytesIO(data), **options)


CROSS_TABS = {
    "pandas": "pet,no,yes\ncat,12,30\ndog,7,5\nfish,41,9\n",
    "write.csv": '"","no","yes"\n"cat",12,30\n"dog",7,5\n"fish",41,9\n',
    "write.table": '"no" "yes"\n"cat" 12 30\n"dog" 7 5\n"fish" 41 9\n',
    "write.table, tabs": "no\tyes\ncat\t12\t30\ndog\t7\t5\nfish\t41\t9\n",
    "numbered rows": '"","no","yes"\n"1",12,30\n"2",7,5\n"3",41,9\n',
    "coded rows": "pet,no,yes\n10,12,30\n20,7,5\n30,41,9\n",
}


@pytest.mark.parametrize("form", CROSS_TABS)
def test_a_cross_tab_is_read_on_request_and_never_as_levels(form):
    for count in (None, "auto") if form == "numbered rows" else (None, "auto", "yes"):
        with pytest.raises(ValueError, match=r"count=\['no', 'yes'\]"):
            read(CROSS_TABS[form], count=count)
    table = read(CROSS_TABS[form], count=["no", "yes"])
    assert (table.counts.tolist(), table.levels[1]) == (PETS, ("no", "yes"))
    assert "counts from 'no', 'yes'" in repr(table)


@pytest.mark.parametrize(
    "text",
    [
        "pet,no,yes\ncat,1,30\ndog,0,5\n",
        "pet,no,yes\ncat,3,4\ndog,4,5\n",
        "pet,no,yes\ncat,0.1,0.4\ndog,0.3,0.2\n",
        "pet,no,yes\ncat,10%,40%\ndog,30%,20%\n",
        "pet,home,no,yes\ncat,a,3,9\ncat,b,3,2\ndog,a,8,9\ndog,b,1,0\n",
    ],
)
def test_small_counts_and_shares_do_not_hide_a_cross_tab(text):
    with pytest.raises(ValueError, match=r"count=\['no', 'yes'\]"):
        read(text, count="auto")


SPARSE = "pet,home,no,yes\n" + "".join(
    labels + ",{},{}\n" for labels in ("cat,a", "cat,b", "dog,c", "fish,d", "fish,e", "rat,a")
)


def test_a_sparse_cross_tab_is_never_taken_for_levels():
    counts = [12, 30, 7, 5, 41, 9, 3, 0, 18, 22, 6, 6]
    for count in (None, "auto", "yes"):
        with pytest.raises(ValueError, match=r"count=\['no', 'yes'\]"):
            read(SPARSE.format(*counts), count=count)
    table = read(SPARSE.format(*counts), count=["no", "yes"])
    assert (table.counts.shape, table.total) == ((4, 5, 2), sum(counts))
    assert table.counts[2, 3].tolist() == [3, 0]


@pytest.mark.parametrize(
    ("text", "options", "advice"),
    [
        ("pet,no,yes\ncat,1,2\ndog,2,0\nrat,1,1\n", {}, r"count=\['no', 'yes'\]"),
        (",no,yes\nant,1,3\nbee,1,0\ncat,3,0\ndog,1,3\neel,3,3\n", {}, r"count=\['no', 'yes'\]"),
        (SPARSE.format(*[1, 3, 2, 4] * 3), {}, r"count=\['no', 'yes'\]"),
        ("a,b,k\np,s,1\np,t,2\nq,s,1\nr,t,3\n", {}, "count='k'"),
        ("a,b,people\nx,u,40\ny,v,7\nz,w,19\n", {"columns": ["a", "b"]}, "count='people'"),
    ],
)
@pytest.mark.parametrize("count", [None, "auto"])
def test_numbers_that_could_be_counts_or_codes_are_asked_about(text, options, advice, count):
    with pytest.raises(ValueError, match=advice + ".*count=False"):
        read(text, count=count, **options)
    assert read(text, count=False, **options).total == len(text.split()) - 1


def test_a_pivot_table_loses_its_title_and_margins():
    text = (
        "Count of pet,Column Labels,,\nRow Labels,no,yes,Grand Total\n"
        "cat,12,30,42\ndog,7,5,12\nfish,41,9,50\nGrand Total,60,44,104\n"
    )
    with pytest.raises(ValueError, match=r"count=\['no', 'yes', 'Grand Total'\]"):
        read(text, count="auto")
    with pytest.warns(dl.TableWarning, match="line 6 .*column 'Grand Total'"):
        assert read(text, count=["no", "yes", "Grand Total"]).counts.tolist() == PETS


def test_what_pandas_tabulates_gives_the_table_of_its_rows():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(400, 3)), columns=list("abc"))
    whole = dl.read_table(frame)
    assert read(frame.to_csv()).total == 400
    crossed = pd.crosstab([frame.a, frame.b], frame.c, margins=True)
    with pytest.warns(dl.TableWarning):
        tables = [
            dl.read_table(crossed, count="auto"),
            dl.read_table(frame.value_counts().to_frame(), count="auto"),
            read(crossed.to_csv(), count=[0, 1, 2, "All"]),
            read(frame.value_counts(normalize=True).to_csv(), count="auto"),
        ]
    assert tables[0].columns == tables[1].columns == ("a", "b", "c")
    for table in tables:
        np.testing.assert_allclose(table.distribution, whole.distribution)


@pytest.mark.parametrize("shares", [(0.625, 0.125, 0.25), ("62.5%", "12.5%", "25%")])
def test_shares_are_counts_even_in_a_sparse_table(shares):
    text = "a,b,share\nx,u,{}\ny,v,{}\nz,w,{}\n".format(*shares)
    with pytest.raises(ValueError, match="count='share'"):
        read(text, columns=["a", "b"])
    with pytest.warns(dl.TableWarning, match="'share' held the counts"):
        assert read(text, count="auto").distribution.diagonal().tolist() == [0.625, 0.125, 0.25]


@pytest.mark.parametrize("extra", ["25,75", "0.25,0.75"])
def test_a_second_column_of_counts_is_no_variable(extra):
    text = "a,n,share\nx,2,{}\ny,6,{}\n".format(*extra.split(","))
    with pytest.raises(ValueError, match="'share' may hold counts too.*exclude="):
        read(text, count="n")
    assert read(text, count="n", columns=["a"]).counts.tolist() == [2, 6]
    assert read(text, count="n", exclude=["share"]).counts.tolist() == [2, 6]


@pytest.mark.parametrize("label", ["All", "all", "Sum", "TOTAL", "(all)", "Overall", "Gesamt"])
def test_margins_are_skipped_under_any_usual_label(label):
    text = "a,b,n\nx,u,5\nx,v,2\nx,@,7\ny,u,1\ny,v,8\ny,@,9\n@,u,6\n@,v,10\n@,@,16\n"
    with pytest.warns(dl.TableWarning, match="skipped line 4"):
        assert read(text.replace("@", label), count="n").counts.tolist() == [[5, 2], [1, 8]]


def test_a_spreadsheets_subtotals_are_skipped():
    text = "a,b,n\nx,u,5\nx,v,2\nx Total,,7\ny,u,1\ny,v,8\ny Total,,9\nGrand Total,,16\n"
    with pytest.warns(dl.TableWarning, match="skipped line 4"):
        assert read(text, count="n").counts.tolist() == [[5, 2], [1, 8]]


@pytest.mark.parametrize(("level", "last"), [("All", "Total,,10"), ("v", ",,10")])
def test_a_grand_total_is_skipped_and_a_level_called_all_is_not(level, last):
    with pytest.warns(dl.TableWarning, match="skipped line 6"):
        table = read(f"a,b,n\nx,u,1\nx,{level},2\ny,u,3\ny,{level},4\n{last}", count="n")
    assert (table.counts.shape, table.total) == ((2, 2), 10)


def test_small_plain_files_are_not_mistaken_for_anything_else():
    assert read(",a,b\n0,5,4\n1,2,2\n2,1,3\n3,5,4\n").total == 4
    assert read(",a\n0,3\n1,5\n2,3\n").counts.tolist() == [2, 1]
    assert read("Age group\n18 - 29\n30 - 49\n18 - 29\n").counts.tolist() == [2, 1]


def test_all_can_be_an_answer():
    assert read("eaten,n\nnone,3\nhalf,4\nall,9\n", count="n").total == 16
    assert read("a,n\nx,3\ny,4\nSum,7\n", count="n", levels=[["x", "y", "Sum"]]).total == 14


@pytest.mark.parametrize(
    ("rows", "data", "sums"),
    [
        ("a,n none,3 half,4 all,7", 7, 7),
        ("a,n x,8 y,21 z,5 Yhteensä,34", 34, 34),
        ("a,n x,8 y,21 z,5 ,34", 34, 34),
        ("a,n x,20 y,31 All,52", 51, 52),
        ("a,n x,1 y,2 Total,9", 3, 9),
        ("a,n Realm,505 x,300 y,120 z,80", 500, 505),
        ("a,n x,50 y,30 z,20 Asked,812", 100, 812),
        ("a,n x,700 y,412 xy,1112 z,90 w,31", 1233, 1112),
        ("a,n x,33 y,33 z,33 Insgesamt,100", 99, 100),
        ("a,n x,3 y,8 Σ1,11 z,6 w,9 Σ2,15", 26, 26),
        ("a,b,n x,u,1 x,v,2 x,w,3 y,u,10 y,v,20 y,w,30", 33, 33),
        ("a,b,n x,u,1 x,v,4 Σx,,5 y,u,2 y,v,7", 14, 5),
    ],
)
def test_a_row_that_may_be_a_sum_is_asked_about(rows, data, sums):
    text = rows.replace(" ", "\n")
    with pytest.raises(ValueError, match=r"line \d.*totals=True.*totals=False"):
        read(text, count="n")
    assert read(text, count="n", totals=True).total == data
    with warnings.catch_warnings(action="ignore"):  # of the blank labels
        assert read(text, count="n", totals=False, missing="level").total == data + sums


def test_a_sum_of_two_answers_that_names_one_is_asked_about():
    text = "a,n\nVery good,9\nGood,22\nGood or better,31\nFair,14\nPoor,6\n"
    with pytest.raises(ValueError, match="line 4 .*totals=True"):
        read(text, count="n")
    assert read(text, count="n", totals=True).total == 51


@pytest.mark.parametrize(
    ("text", "count", "counts"),
    [
        (
            "a,no,yes,Total\nx,5,,5\ny,7,11,18\nTotal,12,11,23\n",
            ["no", "yes", "Total"],
            [5, 0, 7, 11],
        ),
        ("a,b,n\nx,,7\n,u,2\n,v,5\ny,,20\n,u,9\n,v,11\nTotal,,27\n", "n", [2, 5, 9, 11]),
        (",,n\nx,u,2\n,v,5\ny,u,9\n,v,11\n", "n", [2, 5, 9, 11]),
    ],
)
def test_the_layouts_of_a_pivot_table(text, count, counts):
    with pytest.warns(dl.TableWarning):
        assert read(text, count=count).counts.ravel().tolist() == counts


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,n\nx,7\nu,2\nv,5\ny,20\nu,9\nv,11\nTotal,27\n", {"count": "n"}, "two variables"),
        ("a,no,yes\nx,5,\ny,7,11\n", {"count": ["no", "yes"]}, "line 2 .*'yes' has no count"),
        ("a,n\nx,60\nof x,30\ny,40\nTotal,99\n", {"count": "n", "totals": True}, "parts of"),
        ("a,b\nx,30 of 50\ny,20 of 50\n", {}, "line 2 .*alone in its cell.*count=False"),
        ("  off on\nx  3  9\ny 14  2\nz of 1 1\n", {}, "alone in its cell"),
        ("a,n\nx,0\nTotal,5\n", {"count": "n", "totals": True}, "nothing but line 3"),
        ("a,b,0\nx,u,4\nx,v,9\ny,u,2\n", {}, "If it is the header, pass count='0'"),
        ("a,n,%\nx,30,60.0\ny,20,40.0\n", {}, "count='n' to use only one"),
        ("x,y,z\n4,9,2\n", {}, r"count=\['x', 'y', 'z'\]"),
        ("a,b\nx,u\n,v\n,u\ny,v\n,v\n,u\n", {}, "line 3 .*merged cells.*missing='level'"),
    ],
)
def test_a_layout_that_cannot_be_read_is_named(text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, **options)


def test_a_part_of_the_total_is_data_even_if_it_is_a_sum():
    with pytest.warns(dl.TableWarning, match="skipped line 5"):
        assert read("a,n\nx,10\ny,20\nz,30\nTotal,60\n", count="n").total == 60


def test_a_chance_sum_under_all_does_not_hide_the_subtotals():
    text = "a,b,n\nx,No,1\nx,Some,4\nx,All,5\n,,10\ny,No,8\ny,Some,2\ny,All,3\n,,13\n,,23\n"
    with pytest.warns(dl.TableWarning, match="skipped line 5"):
        assert read(text, count="n").counts.tolist() == [[5, 1, 4], [3, 8, 2]]


def test_merged_cells_take_the_label_above():
    text = "a,b,c,n\nx,u,s,1\n,,t,2\n,v,s,3\n,,t,5\ny,u,s,8\n,,t,13\n,v,s,21\n,,t,35\n"
    with pytest.warns(dl.TableWarning, match="merged cells"):
        assert read(text, count="n").counts.ravel().tolist() == [1, 2, 3, 5, 8, 13, 21, 35]


def test_a_blank_label_among_repeated_ones_is_missing():
    with pytest.warns(dl.TableWarning, match="missing"):
        table = read("a,b,n\nx,u,1\nx,v,2\ny,u,4\n,v,8\n", count="n")
    assert table.counts.tolist() == [[1, 2], [4, 0], [0, 8]]


@pytest.mark.parametrize("header", ["rownames,k,Freq", ",k,Freq", "k,Freq"])
def test_row_names_are_no_variable(header):
    for count in ("Freq", "auto"):
        table = read(header + "\n1,0,50\n2,1,20\n3,2,4\n", count=count)
        assert (table.columns, table.counts.tolist()) == (("k",), [50, 20, 4])


def test_row_numbers_under_another_name_are_refused():
    with pytest.raises(ValueError, match="columns="):
        read("X,k,Freq\n1,0,50\n2,1,20\n3,2,4\n", count="Freq")


def test_spaces_part_columns_only_where_that_is_certain():
    assert read(" p  q\n 0  1\n 1  1\n 1  0\n 0  1\n").counts.tolist() == [[0, 2], [1, 1]]
    text = "wine colour\ndry red\nsweet white\ndry white\n"
    with pytest.raises(ValueError, match=r"columns=\['wine', 'colour'\].*\['wine colour'\]"):
        read(text)
    assert read(text, columns=["wine", "colour"]).counts.shape == (2, 2)
    assert read(text, columns=["wine colour"]).counts.shape == (3,)
    assert read(text + "rosé\n").counts.shape == (4,)


def test_an_answer_called_frequency_is_not_taken_for_counts():
    data = {"member": ["yes", "no"] * 10, "Frequency": [1, 2, 3, 4] * 5}
    with pytest.raises(ValueError, match="count='Frequency'.*count=False"):
        dl.read_table(data, count="auto")
    assert "20 observations in 8 cells (no column of" in repr(dl.read_table(data, count=False))


def test_measurements_beside_the_chosen_columns_are_not_counts():
    rng = np.random.default_rng(0)
    data = {"id": range(50), "a": [0, 1] * 25, "x": rng.random(50), "y": rng.integers(90, size=50)}
    assert dl.read_table(data, columns=["a"]).counts.tolist() == [25, 25]


def test_a_variable_that_others_determine_is_still_a_variable():
    text = "x,y,n\n0,0,9\n1,1,5\n2,2,7\n3,3,1\n"
    assert read(text, count="n").counts.tolist() == np.diag([9, 5, 7, 1]).tolist()


TRAINING = dl.read_table({"pet": ["cat", "dog", "fish"], "legs": ["4", "4", "0"]}, count=False)


def test_levels_give_two_tables_the_same_states():
    later = {"legs": [4.0, 4.0], "pet": ["Dog", "dog"]}
    for options in ({"levels": TRAINING}, {"levels": TRAINING.levels, "columns": TRAINING.columns}):
        table = dl.read_table(later, **options)
        assert (table.levels, table.counts.tolist()) == (TRAINING.levels, [[0, 0], [0, 2], [0, 0]])
    ordered = dl.read_table({"a": ["low", "high", "low"]}, levels={"a": ["low", "mid", "high"]})
    assert ordered.counts.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"a": ["x", "z"]}, "row 1 of column 'a' has 'y', which is not among"),
        ({"b": ["x", "y"]}, "levels: there is no column 'b'"),
        ({"a": ["x", "y", "x"]}, "two or more that differ"),
        ([["x", "y"], ["x", "y"]], "2 lists"),
        (["p", "q"], "no column has the answers"),
        ({"a": "xy"}, "must be a sequence"),
    ],
)
def test_bad_levels_are_refused(levels, message):
    with pytest.raises(ValueError, match=message):
        dl.read_table({"a": ["x", "y"]}, levels=levels)


def test_one_scale_orders_every_question_that_uses_it():
    scale = ["low", "mid", "high"]
    data = {"p": ["high", "Low", "low"], "sex": ["m", "f", "m"], "q": ["mid", None, "high"]}
    table = dl.read_table(data, levels=scale)
    assert table.levels == (tuple(scale), ("f", "m"), (*scale, "(missing)"))
    assert table.rows.tolist() == [[2, 1, 1], [0, 0, 3], [0, 1, 2]]
    with pytest.raises(ValueError, match="row 2 of column 'p' has 'hihg'"):
        dl.read_table({"p": ["low", "mid", "hihg"]}, levels=scale)


def test_declared_categories_are_kept():
    pd = pytest.importorskip("pandas")
    table = dl.read_table(pd.DataFrame({"a": pd.Categorical(["z", "z"], ["z", "y"])}))
    assert (table.levels, table.counts.tolist()) == ((("y", "z"),), [0, 2])


@pytest.mark.parametrize(
    "rows",
    [
        [("fish", 0), ("Cat", 4.0)],
        np.array([["fish", "0"], ["cat", "4"]]),
        [{"legs": 0, "pet": "fish"}, {"pet": "cat", "legs": 4}],
        {"legs": [0, 4], "name": ["p", "q"], "pet": ["fish", "cat"]},
        io.StringIO("legs;pet\n0;fish\n4;cat\n"),
    ],
)
def test_rows_are_encoded_by_name(rows):
    assert TRAINING.encode(rows).tolist() == [[2, 0], [0, 1]]


def test_one_row_is_one_state_or_pattern():
    assert TRAINING.encode(("dog", 4)).tolist() == [1, 1]
    assert TRAINING.encode({"legs": 4}).tolist() == [dl.FREE, 1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("cow", 4)], "'cow', which is not among the levels"),
        ([("cat",)], "one value for each"),
        ({"pets": "cat"}, "the variables are"),
        ({"pet": ["cat"]}, "no column 'legs'"),
    ],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        TRAINING.encode(rows)


def test_labels_are_never_compared_by_position():
    pd = pytest.importorskip("pandas")
    p, q, r = (pd.Series(list(s)).value_counts(normalize=True) for s in ("aaab", "abbb", "aaac"))
    assert dl.kl(p, q) == pytest.approx(np.log(3) / 2)
    with pytest.raises(ValueError, match="different labels"):
        dl.kl(p, r)
    with pytest.raises(ValueError, match="q has labels.*sort_index"):
        dl.kl([0.75, 0.25], q)
    assert dl.kl([0.25, 0.75], q.sort_index()) == 0
    joint = pd.crosstab(pd.Series(list("aaab"), name="x"), pd.Series(list("abbb"), name="y")) / 4
    assert dl.kl(joint, joint.iloc[::-1, ::-1]) == 0
    with pytest.raises(ValueError, match="one order"):
        dl.kl(joint, joint.T)


@pytest.mark.parametrize("part", ["distribution", "marginal", "toarray"])
def test_what_holds_a_distribution_is_told_what_to_pass(part):
    holder = {
        "distribution": lambda: TRAINING,
        "marginal": lambda: dl.construct.dbn(np.eye(2) / 2),
        "toarray": lambda: pytest.importorskip("scipy.sparse").csr_matrix(np.eye(2) / 2),
    }[part]()
    for call in (
        lambda: dl.kl(holder, [0.5, 0.5]),
        lambda: dl.construct.dbn(holder),
        lambda: dl.fit(holder, [(2, 2), (2,)]),
        lambda: dl.fit_many([holder], [(2, 2), (2,)]),
    ):
        with pytest.raises(ValueError, match=rf"Pass the \w+'s \.{part}"):
            call()
