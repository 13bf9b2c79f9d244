"""Rows that describe the others, tally marks, and headers of numbers."""

import io
import statistics

import numpy as np
import pytest

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("ignore::dbn_lib.TableWarning")

ANSWERS = np.random.default_rng(1).integers(1, 6, (31, 2)).tolist()
SURVEY = "sex,q1,q2\n" + "".join(f"{'fm'[i % 2]},{a},{b}\n" for i, (a, b) in enumerate(ANSWERS))
PETS = "pet,k\ncat,12\ndog,17\nfish,4\nbird,6\nhorse,9\n"


def read(text, **options):
    return dl.read_table(io.StringIO(text), **options)


def summary(label, statistic):
    return ",".join([label, *(f"{statistic(column):.3g}" for column in zip(*ANSWERS))]) + "\n"


@pytest.mark.parametrize("label", ["Mediana", "中央値", ""])
@pytest.mark.parametrize("statistic", [statistics.median, statistics.mode, min, max])
def test_a_summary_that_looks_like_answers_is_asked_about(label, statistic):
    text = SURVEY + summary(label, statistic)
    with pytest.raises(ValueError, match=r"line 33 .* skip=\[33\].* keep=\[33\]"):
        read(text)
    assert np.array_equal(read(text, skip=[33]).counts, read(SURVEY).counts)
    assert read(text, keep=[33]).counts.sum() == 32


def test_several_summaries_are_named_together():
    kinds = {"a": statistics.mean, "b": statistics.stdev, "c": statistics.median, "d": lambda _: 4}
    with pytest.raises(ValueError, match=r"skip=\[33, 34, 35, 36\]"):
        read(SURVEY + "".join(summary(*kind) for kind in kinds.items()))


def test_a_rare_last_answer_is_data():
    assert read(SURVEY + "other,1,4\n").counts.sum() == 32


@pytest.mark.parametrize(
    ("foot", "line"), [("Mittel,9.6\n", 7), ("Total,48\nMediana,9\n", 8), (",\nMediana,9\n", 8)]
)
def test_an_average_under_counts_is_asked_about(foot, line):
    with pytest.raises(ValueError, match=rf"skip=\[{line}\]"):
        read(PETS + foot, count="k")
    assert read(PETS + foot, count="k", skip=[line]).counts.tolist() == [6, 12, 17, 4, 9]


def test_a_small_count_may_equal_the_median_by_chance():
    assert read(PETS + "rat,9\n", count="k").counts.sum() == 57


def test_a_listed_level_is_no_summary():
    text = "dose,k\nlow,100\nhigh,300\nnone,200\n"
    assert read(text, count="k", levels=["none", "low", "high"]).counts.tolist() == [200, 100, 300]


def test_a_column_of_means_is_asked_about():
    text = "sex,a,b,Moyenne\nf,12,30,21\nm,25,8,16.5\n"
    with pytest.raises(ValueError, match=r"count=\['a', 'b'\] with exclude=\['Moyenne'\]"):
        read(text, count=["a", "b", "Moyenne"])
    assert read(text, count=["a", "b"], exclude=["Moyenne"]).counts.tolist() == [[12, 30], [25, 8]]


def test_tally_marks_are_counts():
    text = "pet,marks\ncat,|||\ndog,||||| |\nfish,||\n"
    with pytest.raises(ValueError, match="count='marks'"):
        read(text)
    assert read(text, count="marks").counts.tolist() == [3, 6, 2]


def test_stars_that_repeat_are_answers():
    assert read("sex,stars\n" + "f,*\nm,**\nf,***\nm,*\n" * 3).cards == (2, 3)


def test_a_cross_tab_headed_by_codes_is_offered_as_one():
    text = "item,1,2,3\na,1,5,3\nb,4,2,7\n"
    with pytest.raises(ValueError, match=r"count=\['1', '2', '3'\]"):
        read(text)
    assert read(text, count=["1", "2", "3"]).counts.tolist() == [[1, 5, 3], [4, 2, 7]]


@pytest.mark.slow
def test_answers_that_pandas_took_for_an_index_are_kept():
    pd = pytest.importorskip("pandas")
    text = "A title\nq1,q2\n" + "".join(f"{a},{b}\n" for a, b in ANSWERS)
    frame = pd.read_csv(io.StringIO(text))
    assert np.array_equal(dl.read_table(frame, skip=[0]).counts, read(text).counts)


@pytest.mark.slow
def test_a_frame_headed_by_two_equal_answers_is_refused():
    pd = pytest.importorskip("pandas")
    frame = pd.read_csv(io.StringIO("3,3\n" + "".join(f"{a},{b}\n" for a, b in ANSWERS)))
    with pytest.raises(ValueError, match="may be a title or data"):
        dl.read_table(frame)
