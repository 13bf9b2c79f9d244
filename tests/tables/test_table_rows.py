"""Files of observations: which rows are people, and tables that are used through their rows."""

import io
import warnings

import numpy as np
import pytest

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("error::dbn_lib.TableWarning")

BODY = "f,no\nm,yes\nf,yes\n" * 8
COUNTS = [[8, 8], [0, 8]]
WORDING = 'What is your sex?,Do you smoke at all?\n"{""id"":""q1""}","{""id"":""q2""}"\n'


@pytest.fixture
def quiet():
    warnings.simplefilter("ignore", dl.TableWarning)


def read(text, **options):
    return dl.read_table(io.StringIO(text), **options)


def test_the_extra_headers_of_a_survey_tool_are_skipped_under_a_known_one():
    with pytest.warns(dl.TableWarning, match="as a second header"):
        assert read("Q1,Q2\n" + WORDING + BODY, columns=["Q1", "Q2"]).counts.tolist() == COUNTS
    with pytest.raises(ValueError, match=r"line 2 .*skip=\[2, 3\]"):
        read("Q1,Q2\n" + WORDING + BODY)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a,b\n" + BODY + "Collected in May,\n", 26),
        ("a,b\n" + BODY + "other,no comment\n", 26),
        ("a,b\nPrefer not to say,Rather not say\n" + BODY, 2),
        ("a,b\n" + BODY[:17] + "Second wave,\n" + BODY[17:], 5),
        ("a,b\n" + BODY[:17] + "Sex,Smoker\n" + BODY[17:], 5),
        ("a,b\n" + BODY[:17] + "Subtotal,3\n" + BODY[17:], 5),
    ],
)
@pytest.mark.usefixtures("quiet")
def test_a_row_of_new_cells_is_asked_about(text, line):
    with pytest.raises(ValueError, match=rf"line {line} .*skip=\[{line}\].*keep=\[{line}\]"):
        read(text)
    assert read(text, skip=[line]).counts.tolist() == COUNTS
    assert read(text, keep=[line]).total == 25


@pytest.mark.parametrize("body", [BODY + "other,no\n", "f,ex\n" + BODY, BODY + "x,no\n" + BODY])
def test_a_rare_answer_is_data(body):
    assert read("a,b\n" + body).total == body.count("\n")


@pytest.mark.parametrize("sums", ["12,1,12", "12,,12"])
def test_a_row_of_sums_is_skipped_even_if_one_of_them_is_an_answer(sums):
    with pytest.warns(dl.TableWarning, match="line 26 .* as the sum"):
        assert read("a,b,c\n1,1,0\n0,0,1\n" + "1,0,0\n0,0,1\n" * 11 + sums).total == 24


def test_a_row_of_means_is_asked_about_even_if_one_of_them_is_an_answer():
    with pytest.raises(ValueError, match=r"skip=\[14\]"):
        read("a,b\n" + "1,1\n2,3\n2,2\n" * 4 + "1.67,2\n")


def test_a_tick_box_may_repeat_its_name(quiet):
    assert read("Tea,Milk\n" + "Tea,\n,Milk\nTea,Milk\n" * 4).counts.tolist() == [[4, 4], [4, 0]]


@pytest.mark.parametrize("text", ["f,yes\n" + BODY + "m,no\n", "A title,\na,b\n" + BODY])
def test_a_frame_whose_names_are_data_or_a_title_is_refused(text):
    pandas = pytest.importorskip("pandas")
    with pytest.raises(ValueError, match="may be a title or data"):
        dl.read_table(pandas.read_csv(io.StringIO(text)))


def test_empty_rows_between_full_ones_are_asked_about():
    text = "a,b\n" + BODY + ",\n" + BODY
    with pytest.raises(ValueError, match=r"line 26 is empty.*missing='level'.*skip=\[26\]"):
        read(text)
    assert read(text, skip=[26]).total == 48
    with pytest.warns(dl.TableWarning, match="missing"):
        assert read(text, missing="level").counts[2, 2] == 1


@pytest.mark.usefixtures("quiet")
@pytest.mark.parametrize(
    ("text", "options", "total"),
    [
        ("a,b\nNA,no\n,no\nm,\n,\nm,N/A\n" + BODY, {}, 29),
        ("a,b\n" + BODY + ",\n" + BODY, {"missing": "level"}, 49),
        ('a\nx\n""\ny\nx\n""\n', {}, 5),
        ("a,b\n0.50,1\n2.0,\n0.5,2\n2,1\n", {"count": False}, 4),
        ("Q1,Q2\n" + WORDING + BODY, {"columns": ["Q1", "Q2"]}, 24),
        ("a,b\n" + BODY + "a,b\n" + BODY, {}, 48),
        ("a,b,n\nx,u,4\n,v,9\ny,u,2\n,v,1\nTotal,,16\n", {"count": "n"}, 16),
    ],
)
@pytest.mark.parametrize("index", [None, 0])
def test_a_file_and_its_frame_give_the_same_table(text, options, total, index):
    pandas = pytest.importorskip("pandas")
    frame = pandas.read_csv(io.StringIO(text), index_col=index)
    ours, theirs = read(text, **options), dl.read_table(frame, **options)
    assert (ours.columns, ours.levels, ours.total) == (theirs.columns, theirs.levels, total)
    np.testing.assert_array_equal(ours.counts, theirs.counts)


def coded_survey(questions, people):
    rng = np.random.default_rng(questions)
    answers = rng.integers(1, 4, (people, questions)) + rng.integers(3, size=(people, 1))
    rows = [["Time", *(f"q{i}" for i in range(questions))]]
    rows += [[f"day 1, minute {t}", *map(str, row)] for t, row in enumerate(answers)]
    return "".join(";".join(row) + "\n" for row in rows), answers - 1


@pytest.mark.parametrize("questions", [2, 5, 8, 20, 70])
def test_coded_answers_are_read_as_rows_with_no_question(questions):
    text, states = coded_survey(questions, 150)
    with pytest.raises(ValueError, match=r"exclude=\['Time'\]"):
        read(text)
    table = read(text, exclude=["Time"])
    assert (table.cards, table.total) == ((5,) * questions, 150)
    np.testing.assert_array_equal(table.rows, states)
    assert table.margin(["q1", "q0"]).counts[3, 2] == ((states[:, :2] == [2, 3]).all(axis=1)).sum()


def test_a_wide_survey_has_no_cells_but_can_be_fitted_and_questioned():
    table = read(coded_survey(20, 300)[0], exclude=["Time"])
    with pytest.raises(ValueError, match=r"95,367,431,640,625 cells.*\.rows.*\.margin"):
        table.distribution  # noqa: B018
    net = dl.train.fit_samples(table.rows, [table.cards, (2,) * 8], seed=0)
    low, high = table.decode(net.complete(table.encode([{"q0": 1, "q1": 1}, {"q0": 5, "q1": 5}])))
    assert low["q0"]["1"] == pytest.approx(1) and low["q19"]["1"] > 3 * high["q19"]["1"]
    drawn = net.sample(5, seed=0)
    np.testing.assert_array_equal(table.encode(table.decode(drawn)), drawn)


TITANIC = dl.read_table(dl.example_path("titanic"), count="Freq")


def test_encode_gives_a_state_for_each_counted_observation():
    states = TITANIC.encode(dl.example_path("titanic"))
    assert states.shape == (2201, 4) and (states == [3, 1, 0, 0]).all(axis=1).sum() == 670
    np.testing.assert_array_equal(states, TITANIC.rows)

    crossed = "sex,no,yes\nf,1,2\nm,0,1\n"
    states = read(crossed, count=["no", "yes"]).encode(io.StringIO(crossed))
    assert sorted(states.tolist()) == [[0, 0], [0, 1], [0, 1], [1, 1]]


def test_encode_asks_about_counts_that_the_table_did_not_have():
    table, text = read("a,b\n" + BODY), "a,b,people\nf,no,3\nm,yes,2\n"
    with pytest.raises(ValueError, match="count='people'"):
        table.encode(io.StringIO(text))
    assert table.encode(io.StringIO(text), count="people").tolist() == [[0, 0]] * 3 + [[1, 1]] * 2
    with pytest.raises(ValueError, match="no option levels="):
        table.encode(io.StringIO(text), levels=table)
    with pytest.raises(ValueError, match="'people' holds fractions"):
        table.encode(io.StringIO(text.replace("3", "0.5")), count="people")


def test_decode_names_states():
    assert TITANIC.decode((3, 1, 0, 0)) == ("Crew", "Male", "Adult", "No")
    assert TITANIC.decode([[0, dl.FREE, 1, 1]]) == [("1st", None, "Child", "Yes")]
    with pytest.raises(ValueError, match="unit 0 the state 4"):
        TITANIC.decode([4, 0, 0, 0])
    with pytest.raises(ValueError, match="a law for each variable"):
        TITANIC.decode([np.full((1, 2), 0.5)] * 4)


def test_a_wide_title_over_three_rows_is_asked_about():
    with pytest.raises(ValueError, match=r"skip=\[1\] if the header is on line 2"):
        read("Survey,spring\na,b\nf,no\nm,yes\nf,yes\n")


def test_answers_that_are_counted_up_below_the_data_are_asked_about():
    with pytest.raises(ValueError, match=r"skip=\[26, 27\]"):
        read("a,b\n" + BODY + "f,16\nm,8\n")


def test_a_rare_answer_beside_a_bit_is_no_summary():
    assert read("a,b\n" + "f,0\nm,1\nf,1\n" * 30 + "other,1\n").total == 91


def test_an_id_with_no_answers_is_a_person(quiet):
    rows = [f"{i},{row}" for i, row in enumerate([*BODY.split(), ",", *BODY.split(), ","], 101)]
    assert read("id,a,b\n" + "\n".join(rows), exclude=["id"]).counts[2, 2] == 2


def test_an_empty_row_above_a_footnote_is_no_person():
    assert read("coin\n" + "H\nT\n" * 4 + '""\nOne coin was used\n', skip=[11]).total == 8


def test_short_coded_surveys_are_seldom_questioned():
    rng = np.random.default_rng(0)
    questioned = 0
    for _ in range(200):
        survey = {name: rng.integers(1, 6, 8) for name in ("sleep", "work", "food", "sport")}
        try:
            assert dl.read_table(survey).total == 8
        except ValueError:
            questioned += 1
    assert questioned <= 0.05 * 200
