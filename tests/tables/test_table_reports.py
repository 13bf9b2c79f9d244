"""Tables copied from reports, and files that need names= or fill=: a question, then the table."""

import io

import pytest

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("ignore::dbn_lib.TableWarning")

PEOPLE = "F,yes/M,no/F,no/F,yes/" * 6


def read(rows, **options):
    """`rows` has a slash between lines."""
    return dl.read_table(io.StringIO(rows.replace("/", "\n")), **options)


def assert_settled(rows, given, answer, counts, naming=r"line \d|column '"):
    """The file is refused, the message offers the answer, and the answer gives the counts."""
    with pytest.raises(ValueError, match=naming) as error:
        read(rows, **given)
    for argument, value in answer.items():
        assert f"{argument}={value!r}" in str(error.value)
    assert read(rows, **given | answer).counts.ravel().tolist() == counts


@pytest.mark.parametrize(
    ("rows", "answer", "counts"),
    [
        ("a,12/b,17/Mammals,29/c,4/d,6", {"totals": True}, [12, 17, 4, 6]),
        ("Mammals,29/a,12/b,17/c,4/d,6", {"totals": True}, [12, 17, 4, 6]),
        ("a,14/b,19/c,8/d,6/e,3/Oben,33/Unten,9", {"totals": True}, [14, 19, 8, 6, 3]),
        ("a,12/b,30/Befragte,45", {"totals": True}, [12, 30]),
        ("a,12/b,17/c,4/d,6/e,9/Median,9", {"skip": [7]}, [12, 17, 4, 6, 9]),
        ("a,12/b,77/c,4/d,36/e,50/中央値,36", {"skip": [7]}, [12, 77, 4, 36, 50]),
        ("0,12/1,17/2,4/3,6/Mean,1", {"skip": [6]}, [12, 17, 4, 6]),
        ("a,12/b,17/c,4/Quelle: Zensus,2020", {"skip": [5]}, [12, 17, 4]),
        ("a,12/b,17/c,4/Rücklauf,85%", {"skip": [5]}, [12, 17, 4]),
        ("1,2/a,12/b,17/c,4/d,8", {"skip": [2]}, [12, 17, 4, 8]),
        ("a,12/b,17/c,4/Total,33/df,2", {"skip": [6]}, [12, 17, 4]),
        ("a,60/of a,30/b,40/c,7/Total,107", {"skip": [3]}, [60, 40, 7]),
        ("a,12/b,30//f,20/m,21", {"skip": [5, 6]}, [12, 30]),
        ("a,120/b,301/f,200/m,221", {"skip": [4, 5]}, [120, 301]),
        ("a,12/b,-/c,4", {"fill": ["k"]}, [12, 0, 4]),
    ],
)
def test_a_list_of_counts(rows, answer, counts):
    assert_settled("x,k/" + rows, {"count": "k"}, answer, counts)


@pytest.mark.parametrize(
    "rows",
    [
        "a,10/b,20/c,30/d,4",  # round numbers
        "0,27/1,61/2,88/3,70/4,41",  # a number is no name for a sum
        "Good,12/Poor,5/Fair,30/Average,7",
        "a,12/b,30//c,5/d,3",
        "1,8/2,12/3,9/4,11/5,8/6,12",  # the faces of a die are no two tables
    ],
)
def test_a_plain_list_is_not_questioned(rows):
    total = sum(int(row.split(",")[1]) for row in rows.split("/") if row)
    assert read("x,k/" + rows, count="k").total == total


def test_a_level_called_total_is_data_if_it_is_a_part_of_the_total():
    table = read("brand,k/Shell,95/Total,105/BP,107/Alle,307", count="k", totals=True)
    assert table.counts.tolist() == [107, 95, 105]


def test_a_sum_of_some_answers_is_found_in_each_group():
    rows = "g,x,k/f,a,3/f,b,9/f,ab,12/f,c,4/m,a,7/m,b,2/m,ab,9/m,c,6"
    assert_settled(rows, {"count": "k"}, {"totals": True}, [3, 9, 4, 7, 2, 6])


def test_questions_below_each_other_are_not_one_table():
    rows = "item,answer,k/sex,f,20/sex,m,30/year,one,12/year,two,37"
    with pytest.raises(ValueError, match=r"line 4 .*same people.*skip=\[4, 5\].*keep=\[4, 5\]"):
        read(rows, count="k")
    assert read(rows, count="k", keep=[4, 5]).total == 99


@pytest.mark.parametrize("label", ["%", "Anteil"])
def test_rows_of_percentages(label):
    rows = f"g,no,yes/f,12,30/{label},29,71/m,25,8/{label},76,24"
    assert_settled(rows, {"count": ["no", "yes"]}, {"skip": [3, 5]}, [12, 30, 25, 8])


@pytest.mark.parametrize("shares", [("71.4", "24.2"), ("71", "24"), ("79", "21")])
def test_a_column_of_percentages(shares):
    rows = "g,no,yes,Anteil/f,12,30,{}/m,25,8,{}".format(*shares)
    answer = {"count": ["no", "yes"], "exclude": ["Anteil"]}
    assert_settled(rows, {"count": ["no", "yes", "Anteil"]}, answer, [12, 30, 25, 8])


def test_a_row_that_breaks_a_margin():
    rows = "x,Alle,f,m/a,39,24,15/b,27,9,18/c,30,9,21/Fehler,3,5,5"
    given = {"count": ["Alle", "f", "m"], "totals": True}
    assert_settled(rows, given, {"skip": [5]}, [24, 15, 9, 18, 9, 21])


@pytest.mark.parametrize("cells", [("30 (60%)", "20 (40%)"), ("30 (60.0)", "20 (40.0)")])
def test_a_count_with_its_share(cells):
    assert_settled("x,k/a,{}/b,{}".format(*cells), {}, {"count": "k"}, [30, 20])


def test_tallies_of_mixed_marks():
    assert_settled("x,k/a,||||\\ ||/b,卌 |/c,III", {}, {"count": "k"}, [7, 6, 3])


def test_points_beside_whole_hundreds_may_part_thousands():
    assert_settled("x,k/a,5.525/b,749", {"count": "k"}, {"decimal": ","}, [5525, 749])


@pytest.mark.parametrize(
    ("rows", "given", "answer", "counts"),
    [
        ("H/T/H/H/T", {}, {"names": ["column 1"]}, [3, 2]),
        ("0/1/1/0/1", {}, {"names": ["column 1"]}, [2, 3]),
        ("x,u/y,u/x,v/y,v/x,v", {}, {"names": ["column 1", "column 2"]}, [1, 2, 1, 1]),
    ],
)
def test_a_file_with_no_header(rows, given, answer, counts):
    assert_settled(rows, given, answer, counts)


@pytest.mark.parametrize("body", ["f,12,30,42/m,8,45,53", "f,12,30,42/m,8,45,53/d,3,4,7"])
def test_a_header_with_a_blank_at_its_end_is_not_lost(body):
    names = ["g", "no", "yes", "column 4"]
    with pytest.raises(ValueError, match=r"names=\['g', 'no', 'yes', 'column 4'\] with skip=\[1\]"):
        read("g,no,yes,/" + body)
    table = read("g,no,yes,/" + body, names=names, skip=[1], count=names[1:], totals=True)
    assert table.counts[-2:].tolist() == [[12, 30], [8, 45]]


def test_a_header_that_names_replace_is_not_counted():
    rows = "a,b/" + "x,u/y,v/x,v/" * 2
    assert_settled(rows, {"names": ["p", "q"]}, {"skip": [1]}, [2, 2, 0, 2])


def test_merged_cells_among_observations():
    assert_settled("g,x/f,u/,v/,u/m,v/,v/,u", {}, {"fill": ["g"]}, [2, 1, 1, 2])


@pytest.mark.parametrize(
    "rows", ["g,x,k/f,,/,u,2/,v,5/m,,/,u,9/,v,11", 'g,x,k/f,u,2/"""",v,5/m,u,9/〃,v,11']
)
def test_labels_as_headings_and_as_ditto_marks(rows):
    assert read(rows, count="k").counts.tolist() == [[2, 5], [9, 11]]


@pytest.mark.parametrize(
    ("foot", "lines"),
    [("F,female/M,male", [26, 27]), ("/F,female", [27]), ("F;yes", [26]), ("M no", [26])],
)
def test_a_key_or_a_mistyped_row_below_observations(foot, lines):
    assert_settled("sex,smoker/" + PEOPLE + foot, {}, {"skip": lines}, [6, 12, 6, 0])


@pytest.mark.parametrize("gap", ["", "/"])
def test_a_small_last_group_is_no_key(gap):
    assert read("sex,smoker/" + PEOPLE + gap + "X,yes/X,no").total == 26


def test_rows_that_leave_off_their_last_blanks():
    rows = "sex,smoker,note/" + PEOPLE + "M,yes,late/" + PEOPLE
    assert_settled(rows, {}, {"columns": ["sex", "smoker"]}, [12, 24, 12, 1])
    assert read(rows, exclude=["note"]).total == 49
    every = {"columns": ["note", "sex"]}
    assert_settled(rows, every, {"missing": "level"}, [0, 1, 36, 12])


def test_one_short_row_may_have_lost_any_cell():
    rows = "sex,smoker,day/" + PEOPLE.replace("/", ",Mon/") + "M,Tue/F,no,Tue"
    assert_settled(rows, {"exclude": ["day"]}, {"skip": [26]}, [7, 12, 6, 0])


def test_a_short_row_between_spaces_is_not_completed():
    with pytest.raises(ValueError, match="line 2 .* only 2 of 3 cells. Correct it;"):
        read("f no 3/  yes 4/m no 5/m yes 6", names=["g", "x", "k"], count="k", missing="level")


def test_all_the_further_headers_of_an_export_are_named_at_once():
    rows = "q1,q2/First?,Second?/id:a,id:b/" + "1,1/1,2/2,2/2,2/" * 3
    assert_settled(rows, {}, {"skip": [2, 3]}, [3, 3, 0, 6])


def test_successes_beside_their_trials():
    rows = "dose,dead,Total/0,1,20/5,6,20/10,13,20"
    given = {"count": ["dead", "Total"], "totals": True}
    assert_settled(rows, given, {"count": "dead", "exclude": ["Total"]}, [1, 6, 13])


@pytest.mark.parametrize(("answers", "left"), [("1/2/.", 6), ("y/n/?", 6), ("./?/!", 9)])
def test_a_lone_sign_is_dropped_as_no_answer(answers, left):
    assert read("x" + f"/{answers}" * 3, missing="drop").total == left


def test_thousands_that_a_frame_took_for_fractions():
    frame = {"town": ["a", "b", "c"], "k": [1.204, 2.31, 980.0]}
    with pytest.raises(ValueError, match=r"row 0 .* the file itself.*decimal='\.'"):
        dl.read_table(frame, count="k")
    assert dl.read_table(frame, count="k", decimal=".").total == pytest.approx(983.514)


@pytest.mark.slow
def test_a_cross_tab_with_numbers_for_labels_is_the_same_as_a_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame([[1, 8, 2], [2, 4, 1], [9, 0, 2]], [4, 6, 8], ["3", "4", "5"])
    with pytest.raises(ValueError, match=r"count=\['3', '4', '5'\]"):
        dl.read_table(frame)
    table = dl.read_table(frame, count=["3", "4", "5"])
    assert (table.levels[0], table.counts.tolist()) == (("4", "6", "8"), frame.to_numpy().tolist())


@pytest.mark.slow
def test_the_index_of_a_sample_of_rows_is_no_variable():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"q1": [1, 2, 3] * 20, "q2": [1, 2] * 30}).sample(40, random_state=0)
    table = dl.read_table(frame)
    assert (table.columns, table.total) == (("q1", "q2"), 40)


def test_a_preamble_as_wide_as_the_header():
    rows = "Name,A. N. Other/Course,Statistics 101/sex,smoker/" + PEOPLE
    assert_settled(rows, {}, {"skip": [1, 2]}, [6, 12, 6, 0])
    assert read(rows, skip=[1, 2]).columns == ("sex", "smoker")


def test_a_column_that_stops_early():
    rows = "sex,smoker,summary/F,no,13 women/M,yes,7 men/" + PEOPLE.replace("/", ",/")
    assert_settled(rows, {}, {"exclude": ["summary"]}, [7, 12, 6, 1])
    assert read(rows, missing="level").cards == (2, 2, 3)


def test_an_indented_part_with_no_total():
    rows = "x,k/Cars,600/  davon neu,120/Bikes,40/Buses,7"
    assert_settled(rows, {"count": "k"}, {"skip": [3]}, [40, 7, 600])
    assert read(rows, count="k", keep=[3]).total == 767
    with pytest.raises(ValueError, match=r"row 1 .* indented"):
        dl.read_table({"x": ["Cars", "  davon neu", "Bikes"], "k": [600, 120, 40]}, count="k")


def test_a_bare_quotation_mark_takes_in_no_rows():
    with pytest.raises(ValueError, match=r"line 3 opens a quotation mark .* line 4"):
        read('g,x,k/f,u,2/",v,5/",w,6/m,u,9', count="k")


def test_a_cell_of_several_lines_that_look_like_rows():
    assert_settled('g,x/f,"a/b, c"/m,d/f,d/m,d', {}, {"keep": [2]}, [1, 1, 0, 2])


@pytest.mark.parametrize("mark", ",;\t")
def test_lines_that_are_each_quoted_as_one_cell(mark):
    lines = ['sex,""smoker""', *PEOPLE.split("/")[:-1]]
    table = read("/".join(f'"{line}"'.replace(",", mark) for line in lines))
    assert (table.columns, table.counts.tolist()) == (("sex", "smoker"), [[6, 12], [6, 0]])


def test_a_quoted_question_with_a_comma_is_not_cut_unasked():
    rows = '"Tea, or not?"/' + '"Yes, daily"/"No, never"/"Yes, daily"/' * 3
    assert_settled(rows, {}, {"columns": ["Tea, or not?"]}, [3, 6], naming="',' may part")


def test_a_printed_frame():
    rows = "  sex smoker/" + "/".join(
        f"{i}   {row}" for i, row in enumerate(PEOPLE.split("/")[:-1])
    )
    answer = {"columns": ["sex", "smoker"]}
    assert_settled(rows.replace(",", "    "), {}, answer, [6, 12, 6, 0], naming="spaces may part")


def test_numbers_that_only_spaces_part_are_no_levels():
    rows = "sex | no  yes | k/f | 12  30 | 42/m | 18  5 | 23"
    assert_settled(rows, {"count": "k"}, {"exclude": ["no yes"]}, [42, 23])


def test_na_among_the_codes_of_regions():
    rows = "region/" + "NA/EMEA/APAC/EMEA/" * 3
    assert_settled(rows, {}, {"levels": {"region": ["APAC", "EMEA", "NA"]}}, [3, 6, 3])
    assert read("x/" + "TRUE/FALSE/NA/" * 3).levels == (("FALSE", "TRUE", "(missing)"),)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rows",
    [
        "a;b/x;u/y;v/x;v",
        "a\tb/x\tu/y\tv",
        "a b/x u/y v/x v",
        '"a,b"/"x,u"/"y,v"/"x,v"',
        "H/T/H/T",
        "a,b,a,b/x,u,y,v/y,v,x,u/x,v,x,v",
        "Name,A. N. Other/Course,Statistics 101/sex,smoker/" + PEOPLE,
    ],
)
def test_a_frame_that_pandas_misread_is_refused(rows):
    pandas = pytest.importorskip("pandas")
    with pytest.raises(ValueError, match="the file itself"):
        dl.read_table(pandas.read_csv(io.StringIO(rows.replace("/", "\n"))))
