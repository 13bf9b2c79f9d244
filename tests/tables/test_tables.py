"""read_table: the same data gives the same table however it was saved, or a useful message."""

import io
import random

import numpy as np
import pytest

import dbn_lib as dl

pytestmark = pytest.mark.filterwarnings("error::dbn_lib.TableWarning")

TITANIC = dl.read_table(dl.example_path("titanic"), count="Freq")


def rows_of(name):
    text = dl.example_path(name).read_text(encoding="utf-8")
    return [line.split(",") for line in text.splitlines()]


def one_row_each(rows):
    body = [row[:-1] for row in rows[1:] for _ in range(int(row[-1]))]
    random.Random(0).shuffle(body)
    return [rows[0][:-1], *body]


def text_of(rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows)


def read(content, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return dl.read_table(io.BytesIO(data), **options)


def assert_same(table, expected):
    assert (table.columns, table.levels) == (expected.columns, expected.levels)
    np.testing.assert_array_equal(table.counts, expected.counts)


def test_the_shipped_tables_have_their_published_counts():
    assert TITANIC.columns == ("Class", "Sex", "Age", "Survived")
    assert TITANIC.levels[:2] == (("1st", "2nd", "3rd", "Crew"), ("Female", "Male"))
    assert TITANIC.total == 2201 and isinstance(TITANIC.total, int)
    assert TITANIC.counts.sum(axis=(1, 2, 3)).tolist() == [325, 285, 706, 885]
    assert TITANIC.distribution[3, 1, 0, 0] == 670 / 2201
    assert (TITANIC.counts == 0).sum() == 8
    colours = dl.read_table(str(dl.example_path("hair_eye_color")), count="Freq")
    assert (colours.counts.shape, colours.total) == ((4, 4, 2), 592)
    election = dl.read_table(dl.example_path("election"), exclude=["Respondent"])
    assert election.cards == (4, 7, 8, 7, 7, 7, 7, 2)
    assert election.margin(["Vote"]).counts.tolist() == [551, 393]
    with pytest.raises(ValueError, match="name='iris' is unknown.*titanic"):
        dl.example_path("iris")


SAVED_AS = {
    "semicolons": lambda r: text_of(r, ";"),
    "tabs": lambda r: text_of(r, "\t"),
    "declared delimiter": lambda r: "sep=;\n" + text_of(r, ";"),
    "BOM": lambda r: text_of(r).encode("utf-8-sig"),
    "UTF-16": lambda r: text_of(r, "\t", "\r\n").encode("utf-16"),
    "UTF-16 LE, no BOM": lambda r: text_of(r).encode("utf-16-le"),
    "UTF-16 BE, no BOM": lambda r: text_of(r).encode("utf-16-be"),
    "CR": lambda r: text_of(r, end="\r"),
    "CR CR LF": lambda r: text_of(r, end="\r\r\n"),
    "no last line end": lambda r: text_of(r).rstrip(),
    "blank rows": lambda r: "\n \n" + text_of(r, end="\n\n") + ",,,,\n" * 3,
    "title": lambda r: "Table 1\n" + text_of(r),
    "title with commas": lambda r: "People, by a, b, c, d, e, f\nYear, 1912\n" + text_of(r),
    "title as wide as the data": lambda r: ", ".join("abcde"[: len(r[0])]) + "\n\n" + text_of(r),
    "padded title": lambda r: text_of([["People, all"] + [""] * (len(r[0]) - 1), *r], ";"),
    "spaces": lambda r: text_of(r, " ,\xa0 ", " \n"),
    "quotes": lambda r: text_of([[f'"{cell}"' for cell in row] for row in r], ", "),
    "margins": lambda r: text_of([["", *row, "", ""] for row in r]),
    "row numbers": lambda r: text_of([[str(i or ""), *row] for i, row in enumerate(r)]),
    "repeated header": lambda r: text_of(r[:9] + r[:1] + r[9:]),
    "rows reversed": lambda r: text_of(r[:1] + r[:0:-1]),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("name", ["titanic", "hair_eye_color"])
def test_ordinary_variants_read_like_the_clean_file(name, form):
    clean = dl.read_table(dl.example_path(name), count="Freq")
    assert_same(read(SAVED_AS[form](rows_of(name)), count="Freq"), clean)
    assert_same(read(SAVED_AS[form](one_row_each(rows_of(name)))), clean)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("labels", [("groß", "é"), ("кот", "пёс"), ("犬", "猫")])
def test_every_script_survives(encoding, labels):
    table = read("Größe;b\n{0};x\n{1};y\n{0};y\n".format(*labels).encode(encoding))
    assert table.columns == ("Größe", "b") and set(table.levels[0]) == set(labels)


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1252", "thé"), ("cp1251", "чай"), ("sjis", "茶")]
)
def test_any_other_encoding_must_be_named(encoding, word):
    data = f"a,b\nx,u\n{word},v\nx,v\n".encode(encoding)
    with pytest.raises(ValueError, match="line 3 .*encoding='cp1252'.*CSV UTF-8"):
        read(data)
    assert word in read(data, encoding=encoding).levels[0]


def test_columns_choose_and_order_the_axes():
    table = dl.read_table(dl.example_path("titanic"), count="freq", columns=["survived", "Class"])
    assert table.columns == ("Survived", "Class")
    np.testing.assert_array_equal(table.counts, TITANIC.counts.sum(axis=(1, 2)).T)


def test_levels_are_sorted_by_meaning():
    table = dl.read_table({"a": ["10", "9", "-1", "9.0"], "b": ["q10", "Z", "q9", "a"]})
    assert table.levels == (("-1", "9", "10"), ("a", "q9", "q10", "Z"))


def test_a_data_frame_reads_like_its_file():
    pandas = pytest.importorskip("pandas")
    assert_same(dl.read_table(pandas.read_csv(dl.example_path("titanic")), count="Freq"), TITANIC)
    frame = pandas.DataFrame({0: [1, 2, None], 1: pandas.array(["x", None, "x"], dtype="string")})
    with pytest.warns(dl.TableWarning, match="empty"):
        table, saved = dl.read_table(frame), read(frame.to_csv())
    assert table.levels == (("1", "2", "(missing)"), ("x", "(missing)"))
    assert_same(table, saved)


def test_anything_with_columns_serves_as_a_data_frame():
    class Frame:
        columns = ["a", "w"]

        def __getitem__(self, name):
            return {"a": np.array([True, False]), "w": np.array([1.234, 2.5])}[name]

    table = dl.read_table(Frame(), count="w")
    assert (table.levels, table.counts.tolist()) == ((("False", "True"),), [2.5, 1.234])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["Male", "male", "Female", "MALE", "Male"], ("Female", "Male")),
        (["no", "No", "no", "yes"], ("no", "yes")),
    ],
)
def test_spellings_of_one_word_are_one_level(cells, levels):
    with pytest.warns(dl.TableWarning, match="only in letter case"):
        assert dl.read_table({"a": cells}).levels == (levels,)
    assert dl.read_table({"a": cells}, merge_case=False).counts.size == len(set(cells))


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa", "AB"], ["AABb", "AaBb", "aabb"]])
def test_genotypes_stay_apart(cells):
    assert dl.read_table({"gene": cells * 2}).counts.tolist() == [2] * len(cells)


@pytest.mark.parametrize("cells", [["A", "a", "B"], ["mW", "MW", "kW"], ["AB", "ab", "Cd"]])
def test_letter_case_that_may_matter_is_asked_about(cells):
    with pytest.raises(ValueError, match="row [01].*merge_case=True.*merge_case=False"):
        dl.read_table({"unit": cells})
    assert dl.read_table({"unit": cells}, merge_case=True).counts.size == 2
    assert dl.read_table({"unit": cells}, merge_case=False).counts.size == 3


@pytest.mark.parametrize(
    "text", ["a,b\n0.25,x\n0.250,y\n2,x\n2.000,y", "a;b\n,25;x\n0,250;y\n2;x\n2,0;y"]
)
def test_spellings_of_one_number_are_one_level(text):
    assert read(text).levels[0] == ("0.25", "2")


@pytest.mark.parametrize(
    ("usual", "other"), [("Male", "Male."), ("Male", "\uff2dale"), ("1", "01")]
)
def test_lookalike_levels_are_asked_about(usual, other):
    data = {"a": [usual, other, "z"]}
    with pytest.raises(ValueError, match=rf"levels=\{{'a': \['{usual}', 'z'\]\}} if they are one"):
        dl.read_table(data)
    assert dl.read_table(data, levels={"a": [usual, "z"]}).counts.tolist() == [2, 1]
    assert dl.read_table(data, levels=data).counts.tolist() == [1, 1, 1]


def test_na_among_codes_of_two_letters_is_asked_about():
    data = {"region": ["EU", "NA", "AS"] * 2}
    with pytest.raises(ValueError, match=r"row 1 .*missing='level'.*levels=.*'AS', 'EU', 'NA'"):
        dl.read_table(data)
    declared = {"region": ["AS", "EU", "NA"]}
    assert dl.read_table(data, levels=declared, missing="drop").counts.tolist() == [2, 2, 2]


def test_empty_cells_become_a_level_or_are_dropped_aloud():
    text = "a,b\nx,u\ny,\ny,v\nx,NA\n"
    with pytest.warns(dl.TableWarning, match="'b': 2 of 4 cells are empty.*line 3"):
        table = read(text)
    assert (table.levels[1], table.total) == (("u", "v", "(missing)"), 4)
    with pytest.warns(dl.TableWarning, match="dropped 2 of 4 rows.*'b'"):
        assert read(text, missing="drop").counts.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("line", ["Total,,,,2201", "Source: Board of Trade", "\nSource: R,,,,"])
def test_a_total_or_a_footnote_is_skipped_aloud(line):
    with pytest.warns(dl.TableWarning, match="skipped line 3[45]"):
        assert_same(read(text_of(rows_of("titanic")) + line, count="Freq"), TITANIC)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ('a,n\nx,"1,234"\ny,670\n', [1234, 670]),
        ("a;n\nx;1 234\ny;5,0\n", [1234, 5]),
        ("a;n\nx;1.234\ny;1.000.000\n", [1234, 10**6]),
        ("a;n\nx;1,234\ny;0,5\n", [1.234, 0.5]),
        ("a,n\nx,1e3\ny,2\nx,1\n", [1001, 2]),
    ],
)
def test_counts_as_spreadsheets_write_them(text, counts):
    assert read(text, count="n").counts.tolist() == counts


@pytest.mark.parametrize("text", ['a,n\nx,"1,500"\ny,"2,250"\n', "a;n\nx;1,500\ny;2,250\n"])
def test_a_doubtful_decimal_mark_is_asked_about(text):
    with pytest.raises(ValueError, match="line 2 .*decimal=','.*decimal='.' if it means 1500"):
        read(text, count="n")
    assert read(text, count="n", decimal=",").counts.tolist() == [1.5, 2.25]
    assert read(text, count="n", decimal=".").counts.tolist() == [1500, 2250]


@pytest.mark.parametrize("columns", [None, ["Sex", "Survived"]])
@pytest.mark.parametrize("name", ["Freq", "People"])
def test_a_forgotten_count_column_is_noticed(name, columns):
    text = text_of(rows_of("titanic")).replace("Freq", name)
    with pytest.raises(ValueError, match=f"count='{name}'"):
        read(text, columns=columns)
    assert read(text, columns=["Sex", "Survived"], count=False).total == 32


def test_auto_reads_either_layout_and_never_guesses():
    rows = rows_of("titanic")
    assert_same(read(text_of(rows), count="auto"), TITANIC)
    assert_same(read(text_of(one_row_each(rows)), count="auto"), TITANIC)
    with pytest.raises(ValueError, match="count='age'.*count=False"):
        read("name,age\nAnn,31\nBo,45\nCy,19\n", count="auto")
    with pytest.raises(ValueError, match="may hold counts"):
        read("a,freq,count\nx,1,2\ny,3,4\n", count="auto")


def test_a_damaged_count_column_is_not_taken_for_a_variable():
    text = text_of(rows_of("titanic")).replace(",670", ",#DIV/0!")
    with pytest.raises(ValueError, match="'#DIV/0!', which is not a number"):
        read(text, count="auto")


def test_a_row_that_happens_to_equal_the_header_is_data():
    assert read("0,1\n0,1\n1,0\n1,1\n0,0\n", columns=[0, 1]).total == 4


def test_a_long_title_above_a_short_table():
    assert read("One\nTwo\nThree\nFour\na,b\nx,u\ny,v\n").columns == ("a", "b")


def test_numeric_variables_are_not_taken_for_counts():
    assert read("x,y,xor\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n").total == 4
    assert read("a,n\nx,1\ny,2\nx,1\n", columns=["a", "n"]).counts.shape == (2, 2)


def test_max_levels_admits_a_column_with_many_categories():
    data = {"age": list(range(30)) * 2}
    with pytest.raises(ValueError, match="'age' looks continuous.*max_levels=30"):
        dl.read_table(data)
    assert dl.read_table(data, max_levels=30).counts.tolist() == [2] * 30


def test_a_doubtful_header_is_settled_by_naming_the_columns():
    text = "Survey, first wave\na,b\n" + "x,u\ny,v\n" * 6
    with pytest.raises(ValueError, match=r"line 2 .*skip=\[1\] if the header is on line 2"):
        read(text)
    assert read(text, columns=["a", "b"]).counts.tolist() == [[6, 0], [0, 6]]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,n\nx,1\ny,-2\n", {"count": "n"}, "line 3 of column 'n' has the negative count"),
        ("a,n\nx,1\ny,\n", {"count": "n"}, "line 3 of column 'n' has no count. Pass fill="),
        ("a,n\nx,1\ny,nan\n", {"count": "n"}, "'nan', which is not a number"),
        ("a,n\nx,0\ny,0\n", {"count": "n"}, "'n' must add up to a positive"),
        ("a;n\nx;1.234\ny;5\n", {"count": "n"}, "decimal=',' if it means 1234"),
        ("a,n\nx,1\ny,2\n", {"count": "m"}, "count: there is no column 'm'.*'a', 'n'"),
        ("a,n\nx,1\ny,2\n", {"count": "n", "columns": ["n"]}, "which is the count"),
        ("a,b\nx,u\ny,u\n", {}, "'b' is constant.*exclude="),
        ("a,b\nx,u\ny,v\n", {"columns": ["a", "A"]}, "'a' twice"),
        ("a,b\nx,u\ny,v\n", {"columns": []}, "columns must be a list"),
        ("a,b\nx,u\ny,v\n", {"missing": "fill"}, "missing='fill' is unknown"),
        ("a,b\nx,\n,v\nx,\n", {"missing": "drop"}, "leaves no rows"),
        ("a,a\nx,u\ny,v\n", {}, "several columns are called 'a'"),
        ("x,u\ny,u\nx,v\n", {}, "line 1 .* looks like data"),
        ("a,b,c\nx,u,s\ny,v\nx,v,t\n", {}, "line 3 .* has only 2 of 3 cells"),
        ("a,b\nx,u\ny,v,w\nx,v\n", {}, "line 3 .* under no name"),
        ('a,b\nx,u\ny,"v\nx,v\n', {}, "line 3 opens a quotation mark"),
        ("0,1\n1,0\n1,1\n0,0\n", {}, "line 1 .* looks like data"),
        ("Survey, 2024\n\na,b\nx,u\ny,v\nx,v\n", {}, "could be line 1.*or line 3"),
        ("red,12\nblue,30\ngreen,5\n", {}, "line 1 .* looks like data"),
        ("a,b\nx,u\ny,v\n", {"skip": 2}, "skip must be a sequence"),
        ("a,b\nx,u\ny,v\n", {"skip": [0]}, "there is no line 0"),
        ("a,b\nx,u\ny,v\n", {"totals": "yes"}, "totals must be True or False"),
        ("a,b\nx,u\ny,v\n", {"exclude": ["c"]}, "exclude: there is no column 'c'"),
        ("a,b\nx,u\ny,v\n", {"exclude": ["a", "b"]}, "no column left"),
        ("a,b\nx,u\ny,v\n", {"encoding": "no such"}, "encoding='no such' is unknown"),
        ("a,b\n", {}, "no data"),
        ("", {}, "no data"),
        (b"PK\x03\x04....", {}, "save the data as CSV"),
        (b"a,b\nx,u\x00\ny,v\n", {}, "not a text table"),
    ],
)
def test_bad_files_get_a_message_with_the_way_out(content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"id": range(10), "a": [0, 1] * 5}, "'id' looks like an ID.*exclude="),
        ({"name": list("abcdefgh"), "a": [0, 1] * 4}, "'name' looks like an ID"),
        ({"height": np.linspace(1.5, 2, 10), "a": [0, 1] * 5}, "'height' looks continuous"),
        ({"id": list("pqrstu"), "a": list("xyxyxy"), "c": ["z"] * 6}, r"exclude=\['id', 'c'\]"),
        ({"a": [0, 1], "b": [0]}, "equally long"),
        ({"a": "xy"}, "'a' must be a list"),
        ("no/such/file.csv", "no/such/file.csv.*cannot be read"),
        (np.ones((2, 2)), "path must be a file name"),
    ],
)
def test_unsuitable_data_gets_a_message_with_the_way_out(source, message):
    with pytest.raises(ValueError, match=message):
        dl.read_table(source)
