from pathlib import Path

import numpy as np
import pytest
from grids import PAINTING, expected_labels

TOWN = "3\nP..\n.KK\n...\n3 2 4\n7 4 2\n2 3 1\n"


def insert_separators(text, separator):
    def join_row(line):
        return separator.join(line.split() if line[0].isdigit() else line)

    return "".join(join_row(line) + "\n" for line in text.splitlines())


VARIANTS = {
    "clean": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "UTF-8 mark": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "lower case": str.lower,
    "no last newline": str.rstrip,
    "spaced": lambda text: insert_separators(text, " "),
    "tabs": lambda text: insert_separators(text, "\t"),
    "commas": lambda text: insert_separators(text, ",").replace("\n", ",,\n", 1),
    "semicolons": lambda text: insert_separators(text, ";").replace("\n", ";;\r\n"),
}


@pytest.mark.parametrize("make_variant", VARIANTS.values(), ids=VARIANTS)
def test_input_variants_give_the_same_answer(run, make_variant):
    assert run("puzzle", "colorblind", stdin=make_variant(PAINTING)).out == "4 3\n"
    assert run("puzzle", "postman", stdin=make_variant(TOWN)).out == "2\n"
    assert run("count", "-", "--json", stdin=make_variant(PAINTING)).json["regions"] == 4


@pytest.mark.parametrize(("puzzle", "prefix"), [("colorblind", "cowart"), ("postman", "postar")])
def test_the_judges_answers(run, data, puzzle, prefix):
    inputs = sorted(data.glob(f"judge/{prefix}_*.in"))
    assert inputs
    for path in inputs:
        assert (
            run("puzzle", puzzle, path).out.split() == path.with_suffix(".out").read_text().split()
        )


@pytest.mark.parametrize("size", [1, 2, 64, 257])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_random_paintings(run, size, line_end):
    letters = np.random.default_rng(size).choice(list("RGB"), (size, size))
    Path("in.txt").write_text(line_end.join([str(size), *map("".join, letters)]))
    expected = [expected_labels(letters).max(), expected_labels(letters == "B").max()]
    assert list(run("puzzle", "colorblind", "in.txt", "--json").json.values()) == expected


@pytest.mark.parametrize(
    ("altitudes", "width"),
    [
        ("5 1\n3 5", 0),
        ("-2147483648 0\n0 2147483647", 2**32 - 1),
        ("4294967295 0\n0 -2147483648", 2**32 + 2**31 - 1),
    ],
)
def test_any_32_bit_altitude(run, altitudes, width):
    assert run("puzzle", "postman", stdin=f"2\nP.\n.K\n{altitudes}").out == f"{width}\n"


@pytest.mark.parametrize(
    ("puzzle", "text", "message"),
    [
        ("colorblind", "", "line 1: the file is empty"),
        ("colorblind", "RG\nGB\n", "line 1: 'RG' is not a size"),
        ("colorblind", "0\n", "line 1: '0' is not a size"),
        ("colorblind", "2\nRG\nB\n", "line 3: the row has 1 letter, but the size is 2"),
        ("colorblind", "2\nRGB\nB\n", "line 2: the row has 3 letters"),
        ("colorblind", "2\nRG\nBX\n", "line 3: 'X' in column 2 is not"),
        ("colorblind", "2\nRGRBB\n", "line 2: the row has 5 letters"),
        ("colorblind", "3\nRGB\nRGB\n", "line 3: the file ends after 2 of 3 rows"),
        ("colorblind", "1\nR\nG\n", "line 3: 'G' follows the last row"),
        (
            "colorblind",
            "2000000000\nRG\n",
            "line 1: the size is 2000000000, but the file is too short",
        ),
        ("postman", "2\nK.\n.K\n1 2\n3 4\n", "line 3: the town ends here with no post office"),
        ("postman", "2\nP.\n..\n1 2\n3 4\n", "line 3: the town ends here with no house"),
        (
            "postman",
            "2\nPK\n.P\n1 2\n3 4\n",
            "line 3: a second post office 'P'; the first is on line 2",
        ),
        ("postman", "2\nP.\n.K\n1\n3 4\n", "line 4: the row has 1 altitude"),
        ("postman", "2\nP.\n.K\n1 2\n", "line 4: the file ends after 1 of 2 rows of altitudes"),
        ("postman", "2\nP.\n.K\n1 2\n3 1.000\n", "line 5: the altitude '1.000' is not"),
        ("postman", "2\nP.\n.K\n1 2\n3 4294967296\n", "line 5: the altitude '4294967296' is not"),
    ],
)
def test_bad_input_names_the_file_line_and_cause(rejected, puzzle, text, message):
    Path("in.txt").write_text(text)
    assert f"in.txt: {message}" in rejected("puzzle", puzzle, "in.txt")
