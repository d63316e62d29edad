import csv
import io

import pandas as pd
import pytest

from densitylib.figures import style
from densitylib.sharing.spreadsheet import to_csv
from densitylib.ui.widgets import text


@pytest.mark.parametrize("cell", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_is_inert_in_a_download_and_numbers_stay_numbers(cell):
    written = to_csv(pd.DataFrame({cell: [cell], "n": [-1.5]})).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(written))) == [[f"'{cell}", "n"], [f"'{cell}", "-1.5"]]


@pytest.mark.parametrize(
    "word", ["![a](b)", "<b>", "$x$", ":smile:", "www.a.org", "a@b.org", "#", "->"]
)
def test_markup_goes_into_a_code_span(word):
    assert text.literal(f"say {word}") == f"say ` {word} `"


def test_backticks_cannot_close_the_span_and_plain_words_stay_plain():
    assert text.literal("a``b") == "``` a``b ```"
    assert text.literal("The column “mass”, 1,200 rows") == "The column “mass”, 1,200 rows"


def test_chart_text_has_no_tag_or_template():
    assert style.literal("<b>%{y}") == "&lt;b&gt;%&#123;y}"
