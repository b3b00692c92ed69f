import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from stablenets.runs.user_tables import read_user_array, read_user_table

CLEAN = [[-0.5, 1200.25], [1.0, 3.0]]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="x.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "-0.5,1200.25\n1,3",
        "\ufeff-0.5,1200.25\r\n1,3\r\n",
        "a,b\n-0.5,1200.25\n1,3\n",
        "a;b\n-0,5;1200,25\n1;3\n",
        "sep=;\na;b\n-0,5;1.200,25\n1;3\n",
        "a\tb\n−0,5\t1\xa0200,25\n1\t3\n",
        '"a","b"\n"-0.5","1,200.25"\n"1","3"\n',
        "My inputs,\n,\na,b\n\n-0.5, 1200.25\n,\n1 ,3\n\n",
        "My inputs, second try\n\na,b\n-0.5,1200.25\n1,3\n",
        "My inputs\n-0.5,1200.25\n1,3\n",
        ",a,b\n0,-0.5,1200.25\n1,1.0,3.0\n",
        ",0,1\n0,-0.5,1200.25\n1,1.0,3.0\n",
        ",,\n,-0.5,1200.25,\n,1,3,\n",
        "# a b\n-5.0e-01 1.20025e+03\n1.0e+00  3.0e+00\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_numbers(saved, text):
    assert read_user_array(saved(text)).tolist() == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-0,5\n1,5\n", "row 1: -0,5 may be one number"),
        ("x\n0,5\n1,5\n", "row 2: 0,5 may be one number"),
        ("a;b\n1.234;2\n3;4\n", "row 2 has 1.234, whose mark"),
        ("a\tb\n1,234\t2\n3\t4\n", "row 2 has 1,234, whose mark"),
        ("a;b\n1.5;2\n3;4,5\n", "row 2 has 1.5, but row 3 has 4,5"),
        ("0,1\n0.5,0.25\n1.5,2.0\n", "row 1 may be data or the numbers"),
        ("1,2\n\n3,4,5\n6,7\n", "row 3 has 3 cells"),
        ("a,b\n1,2\n3,\n", "row 3, column b is empty"),
        ("a,b\n1,2\n3,O.5\n", "row 3, column b: 'O.5' is not a number"),
        ("1,x\n1,2\n3,4\n5,6\n", "row 1, column 2: 'x' is not a number"),
        ("a,b\ncm,kg\n1,2\n", "rows 1 and 2 both look like headers"),
        ("a,b\n1,2\nTotal,2\n", r"row 3 \(Total\) looks like a summary"),
        ("a,b\ncm,-\n1,2\n", "rows 1 and 2 both look like headers"),
        ("a,b\n", "holds no data"),
        ("a,a\n1,2\n", "two columns are named 'a'"),
        ('a,b\n1,"2\n3,4\n', "quotation mark"),
        ("\n\n", "holds no data"),
        ("a,b\n1,2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_row(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_user_array(saved(text))


def test_one_column(saved):
    assert read_user_array(saved("Title\nx\n0.5\n\n2\n")).tolist() == [[0.5], [2]]
    assert read_user_array(saved("x\n0,5\n2\n", "x.tsv")).tolist() == [[0.5], [2]]
    assert read_user_array(saved("10,5\n20,7\n")).tolist() == [[10, 5], [20, 7]]


def test_text_columns_and_missing_cells(saved):
    table = read_user_table(saved('size,kind\n1.5,"red, dark"\n\nNA,blue\n2,\n'))
    assert table.index.tolist() == [2, 4, 5]
    assert table.astype(object).fillna("gap").to_dict("list") == {
        "size": [1.5, "gap", 2],
        "kind": ["red, dark", "blue", "gap"],
    }


def test_spreadsheets_and_numpy_files(tmp_path):
    with pd.ExcelWriter(tmp_path / "x.xlsx") as book:
        pd.DataFrame([["My inputs"]]).to_excel(book, index=False, header=False)
        pd.DataFrame(CLEAN, columns=["a", "b"]).to_excel(book, index=False, startrow=2, startcol=1)
    np.savez(tmp_path / "x.npz", CLEAN)
    np.savez(tmp_path / "xy.npz", x=CLEAN, y=[7, 8])
    assert read_user_array(tmp_path / "x.xlsx").tolist() == CLEAN
    assert read_user_array(tmp_path / "x.npz").tolist() == CLEAN
    assert list(read_user_table(tmp_path / "xy.npz")) == ["x1", "x2", "y"]
    with pytest.raises(ValueError, match="must hold one array, but holds: x, y"):
        read_user_array(tmp_path / "xy.npz")


@given(
    arrays(float, st.tuples(st.integers(1, 5), st.integers(2, 4)), elements=st.floats(-1e9, 1e9)),
    st.sampled_from([(",", "."), ("\t", "."), (";", ",")]),
    st.booleans(),
    st.booleans(),
)
def test_what_pandas_writes_comes_back_exactly(tmp_path_factory, values, marks, header, index):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    table = pd.DataFrame(values).add_prefix("x")
    table.to_csv(path, sep=marks[0], decimal=marks[1], header=header, index=index and header)
    assert read_user_array(path).tolist() == values.tolist()
