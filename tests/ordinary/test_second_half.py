"""The columns are split between two files, so that two workers can share them."""

from tests.ordinary import sweep


def test_ordinary_columns_get_sane_answers_in_bounded_memory():
    sweep.run(120, 240)
