from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from grids import PAINTING, column, open_raster, rows_of


def count_classes(run, text, *flags):
    found = run("count", "-", "--json", *flags, stdin=text).json["classes"]
    return {entry["value"]: (entry["regions"], entry["cells"]) for entry in found}


def test_count_shows_each_class_and_the_connectivity(run):
    assert run("count", "-", stdin=PAINTING).out.splitlines() == [
        "4 regions (4 neighbors)",
        "class  regions  cells",
        "    B        1     10",
        "    G        1      2",
        "    R        2     13",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1 1 20\n3 1 20\n",
        "2 3\n1 1 20\n3 1 20\n",
        "3 2\n1 1 20\n3 1 20\n",
        "  1   1  20\n  3   1  20",
        "1\t1\t20\r\n3\t1\t20\r\n",
        "1 1\t20\n3 1\t20\n",
        "1, 1, 20\n3, 1, 20\n",
        '"1","1","20"\n"3","1","20"\n',
        "\ufeffsep=;\r\n1;1;20;;\r\n3;1;20;;\r\n;;;;\r\n",
        ",,,\n,a,b,c\n,1,1,20\n,3,1,20\n",
        "1|1|20\n3|1|20\n",
        "a b c\n1 1 20\n3 1 20\n",
        "1 1 20\n# second row\n3 1 20\n# the end\n",
        "id,a,b,c\n1,1,1,20\n2,3,1,20\n",
        "site,a,b,c\nnorth,1,1,20\nsouth,3,1,20\n",
        "lat,7.5,8.0,8.5\n50.5,1,1,20\n50.0,3,1,20\n",
        "V1 V2 V3\n1 1 1 20\n2 3 1 20\n",
        "1,0;1,0;20,0\n3,0;1,0;20,0\n",
        "1,0\t1,0\t20,0\n3,0\t1,0\t20,0\n",
        "1.0e+00 +1 2e1\n3. 1 20\n",
        "Land cover 2020,,\n\n1,1,20\n3,1,20\n",
        "# made in 2020\n1 1 20\n3 1 20\n",
        "A,B,C\n1,1,20\n3,1,20\n",
        ",0,1,2\n0,1,1,20\n1,3,1,20\n",
        '"","V1","V2","V3"\n"1",1,1,20\n"2",3,1,20\n',
    ],
)
def test_tables_as_other_tools_save_them(run, text):
    assert count_classes(run, text) == {1: (1, 3), 3: (1, 1), 20: (1, 2)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10\n01\n", {0: (2, 2), 1: (2, 2)}),
        ("2\n10\n01\n", {0: (2, 2), 1: (2, 2)}),
        ("2 3\n110\n011\n", {0: (2, 2), 1: (1, 4)}),
        ("1 2\n1 2\n", {1: (1, 2), 2: (1, 2)}),
        ("7", {7: (1, 1)}),
        ("1,2,2\n1,,2\n", {1: (1, 2), 2: (1, 3)}),
        (",7,3,7\n4,7,,7\n", {3: (1, 1), 4: (1, 1), 7: (2, 4)}),
        ("1.5\n1.5\n\u22122.25\n", {-2.25: (1, 1), 1.5: (1, 2)}),
        ('"NA",NA,"NA"\n"EU",,"NA"\n', {"EU": (1, 1), "NA": (2, 3)}),
        ('"a\\"b" "c"\n"c" "c"\n', {'a"b': (1, 1), "c": (1, 3)}),
        ("Land cover,,\n,,\noak,elm,elm\noak,oak,elm\n", {"elm": (1, 3), "oak": (1, 3)}),
        ("S 0 0\n1 1 E\n", {"0": (1, 2), "1": (1, 2), "E": (1, 1), "S": (1, 1)}),
        ("#,#\n0,1\n", {"#": (1, 2), "0": (1, 1), "1": (1, 1)}),
        ("aA\nAa\n", {"A": (2, 2), "a": (2, 2)}),
        ("█░\n██\n", {"█": (1, 3), "░": (1, 1)}),
        ("open water\tlès\nlès\tlès\n", {"lès": (1, 3), "open water": (1, 1)}),
        ("1.2 1.7\nnan NA\n", {1.2: (1, 1), 1.7: (1, 1)}),
        (f"{2**64 - 1} {2**64 - 2}\n", {2**64 - 2: (1, 1), 2**64 - 1: (1, 1)}),
        (f"{-(2**62)} {1 - 2**62}\n", {-(2**62): (1, 1), 1 - 2**62: (1, 1)}),
    ],
)
def test_kinds_of_cell(run, text, expected):
    assert count_classes(run, text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\n", "line 1: the file is empty"),
        ("RRG\nRG\nRRG\n", "line 2: the row has 2 cells, but line 1 has 3"),
        ("1 2 3\n4 5 6\n7\n", "line 3: the row has 1 cell"),
        ("4\nRRGB\nRRGB\n", "line 1: '4' is neither a whole row nor the size"),
        ("10 x 30\n10 20 30\n", "line 1: 'x' is not a number"),
        ("ab,cd\nef,gh\n1,2\n", "line 2: 'ef' is not a number"),
        ('1,2\n"3,4\n5,6\n', "line 2: a quote is never closed"),
        ("x,y,z\n0,0,1\n1,0,1\n2.7,0,1\n", "the table has coordinate columns, but its points"),
        ("x,y,z\n0,0,1\n0,0,2\n", "the table has coordinate columns, but 0, 0 occurs twice"),
        ("2 2\n1 1\n1 1\n", "line 1: '2 2' could be the size or the first row"),
        ("1,234\t5\n6\t7\n", "line 1: '1,234' could be thousands or decimals"),
        (f"0.5 {2**60 + 1}\n", f"line 1: '{2**60 + 1}' has more digits"),
        ("1,5;2.000\n", "line 1: '2.000' could be thousands or decimals"),
        ("oak,elm\nOak,elm\n", "line 2: 'Oak' and 'oak' differ only in letter case"),
        ("R\x1b\nRR\n", "line 1: '\\x1b' is not printable"),
        ("RG\nGR\n".encode("utf-16"), "line 1: the text is not UTF-8; name its encoding"),
    ],
)
def test_bad_or_ambiguous_text_names_its_line_and_cause(rejected, text, message):
    assert f"standard input: {message}" in rejected("count", "-", stdin=text)


@pytest.mark.parametrize(
    ("text", "flag", "shapes"),
    [
        ("0,1,2\n5,5,7\n5,5,7\n", "--header", {"yes": (2, 3), "no": (3, 3)}),
        ("west,east\noak,elm\n", "--header", {"yes": (1, 2), "no": (2, 2)}),
        ("2 2\n1 1\n1 1\n", "--header", {"yes": (2, 2), "no": (3, 2)}),
        (",11,12\n13,14,15\n16,17,18\n", "--header", {"yes": (2, 2), "no": (3, 3)}),
        ("0,5,5\n1,5,7\n2,7,7\n", "--header", {"no": (3, 3)}),
        ("1,1\n,\n1,1\n", "--empty", {"nodata": (3, 2), "skip": (2, 2)}),
        ("1\t1\n\t\n1\t1\n", "--empty", {"nodata": (3, 2), "skip": (2, 2)}),
        (",1,1\n,1,2\n", "--empty", {"nodata": (2, 3), "skip": (2, 2)}),
        ("1.0,1.0,\n1.0,2.0,\n,,\n", "--empty", {"nodata": (3, 3), "skip": (2, 2)}),
        ("## ##\n## ##\n", "--separator", {"none": (2, 5), "space": (2, 2)}),
        ("###\n# #\n###\n", "--separator", {"none": (3, 3)}),
        ("## \n ##\n## \n", "--separator", {"none": (3, 3)}),
        ("50\n7\n200\n", "--separator", {",": (3, 1)}),
    ],
)
def test_ambiguous_layout_names_the_flag_that_resolves_it(run, rejected, text, flag, shapes):
    assert flag in rejected("count", "-", stdin=text)
    for value, shape in shapes.items():
        run("label", "-", flag, value, "-o", "out.npy", "--overwrite", stdin=text)
        assert np.load("out.npy").shape == shape


@pytest.mark.parametrize("separator", [",", "\t", ";"])
@pytest.mark.parametrize("has_labels", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_pandas_output_with_missing_cells(run, separator, has_labels, seed):
    cells = np.random.default_rng(seed).choice([1.5, 20, -3, np.nan], (9, 8))
    text = pd.DataFrame(cells).to_csv(sep=separator, index=has_labels, header=has_labels)
    run("sieve", "-", "--min-size", 1, "-o", "out.npy", stdin=text)
    np.testing.assert_array_equal(np.load("out.npy"), cells)


@pytest.mark.parametrize("columns", [None, ["x", "y", "z"], ["lat", "lon", "z"], ["z", "x", "y"]])
def test_xyz_table_is_a_raster_with_missing_cells(run, columns):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 3, (6, 7)).astype(float)
    row, col = np.indices(cells.shape).reshape(2, -1)
    x, y = (10.25 + col / 2, 47.75 - row / 2)
    table = pd.DataFrame({"x": x, "y": y, "lon": x, "lat": y, "z": cells.ravel().astype(int)})
    table = table.drop(10).sample(frac=1, random_state=0)[columns or ["x", "y", "z"]]
    cells.flat[10] = np.nan
    table.to_csv("cover.csv", index=False, header=bool(columns))
    run("sieve", "cover.csv", "--min-size", 1, "-o", "out.tif")
    with open_raster("out.tif") as raster:
        np.testing.assert_array_equal(raster.read(1), cells)
        assert raster.transform[:6] == (0.5, 0, 10, 0, -0.5, 48)
        assert bool(raster.crs) == ("lat" in table)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoding(run, rejected, encoding):
    text = "pré,forêt\npré,pré\n".encode(encoding)
    assert "--encoding" in rejected("count", "-", stdin=text)
    assert count_classes(run, text, "--encoding", encoding) == {"forêt": (1, 1), "pré": (1, 3)}


@pytest.mark.parametrize("word", ["Water", "watr"])
def test_misspelled_class_in_a_flag(rejected, word):
    assert "did you mean water?" in rejected("count", "-", "--background", word, stdin="oak,water")


def test_flags_use_the_grids_own_notation(run):
    assert count_classes(run, PAINTING, "--same", "R,G") == {"B": (1, 10), "G": (2, 15)}
    assert count_classes(run, PAINTING, "--background", "B", "--nodata", "G") == {"R": (2, 13)}
    assert count_classes(run, "oak,elm\nash,oak", "--same", "oak,elm,fir") == {
        "ash": (1, 1),
        "elm": (1, 3),
    }
    assert count_classes(run, "-1 5 -1", "--nodata", "-1") == {5: (1, 1)}
    assert count_classes(run, "1 2 3 9", "--tolerance", 1) == {1: (1, 3), 9: (1, 1)}


@pytest.mark.parametrize(
    ("flags", "regions"), [([], 4), (["--wrap", "x"], 2), (["--wrap", "0"], 2), (["--wrap"], 1)]
)
def test_wrap(run, flags, regions):
    assert count_classes(run, "#.#\n...\n#.#", *flags)["#"] == (regions, 4)


def test_text_comes_back_as_text(run):
    run("sieve", "-", "-o", "out.txt", "--min-size", 2, stdin="aab\nacb\n")
    assert Path("out.txt").read_text() == "aab\naab\n"
    run("label", "-", "-o", "out.csv", stdin="aab\nacb\n")
    assert Path("out.csv").read_text() == "1,1,2\n1,3,2\n"


def test_words_stay_text_in_tables(run):
    text = '=A1+A2;say "a,b"\n'
    assert [row["value"] for row in rows_of(run("measure", "-", stdin=text).out)] == [
        "'=A1+A2",
        'say "a,b"',
    ]
    rows = run("measure", "-", "--json", stdin=text).json["rows"]
    assert [row["value"] for row in rows] == ["=A1+A2", 'say "a,b"']


def test_garden_plots(run, data):
    for number in range(1, 6):
        path = data / f"judge/aoc12_{number}.in"
        assert run("count", path, "--json").json["regions"] == int(
            path.with_suffix(".out").read_text()
        )


def test_icy_perimeter(run, data):
    for number in range(1, 9):
        path = data / f"judge/icy_{number}.in"
        rows = rows_of(run("measure", path, "--background", ".").out)
        size, perimeter = max(zip(column(rows, "size"), -column(rows, "perimeter"), strict=True))
        assert [size, -perimeter] == list(map(int, path.with_suffix(".out").read_text().split()))
