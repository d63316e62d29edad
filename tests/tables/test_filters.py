from datetime import date

import numpy as np
import pandas as pd
import pytest

from densitylib.tables.columns import flag_columns, label_columns
from densitylib.tables.dates import date_formats
from densitylib.tables.filters import Filter, filtered
from densitylib.tables.roles import Roles, observations

MOMENTS = pd.Series(pd.date_range("2023-12-20 18:30", periods=90, freq="13h"))
JANUARY = date(2024, 1, 5), date(2024, 1, 31)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S+02:00", "%Y/%m/%d", "%Y%m%d"),
        *("%d.%m.%Y", "%d/%m/%Y %H:%M", "%m/%d/%Y", "%m/%d/%Y %I:%M %p", "%d %b %Y", "%B %d, %Y"),
        *("%d-%b-%y", "%m/%d/%y", "%d.%m.%y", None),
    ],
)
def test_dates_are_filtered_by_whole_days_in_any_spelling(spelling):
    column = MOMENTS.dt.strftime(spelling) if spelling else MOMENTS.dt.tz_localize("Asia/Tokyo")
    frame = pd.DataFrame({"when": column.mask(column.index == 40)})
    (found,) = date_formats(frame.when)
    kept = filtered(frame, (Filter(column="when", dates=JANUARY, date_format=found),))
    assert list(kept.index) == list(MOMENTS.index[MOMENTS.dt.date.between(*JANUARY)].drop(40))


def test_an_open_end_keeps_every_later_day():
    rule = Filter(column="when", dates=(JANUARY[1], None), date_format="%Y-%m-%d")
    assert (
        len(filtered(pd.DataFrame({"when": MOMENTS}), (rule,))) == (MOMENTS >= "2024-01-31").sum()
    )


def test_day_and_month_are_not_guessed():
    assert date_formats(pd.Series(["01/02/2024", "03/04/2024"])) == ["%m/%d/%Y", "%d/%m/%Y"]


@pytest.mark.parametrize("cells", [["north", "south"], ["May", "June"], ["007", "012"], ["1.2.x"]])
def test_other_text_is_no_date(cells):
    assert date_formats(pd.Series(cells * 5)) == []


def test_a_rare_flag_is_a_label():
    failed = np.zeros(20_000, int)
    failed[1:150:10] = 1
    assert label_columns(pd.DataFrame({"failed": failed, "same": 1})) == ["failed"]


def test_a_flag_may_be_empty_on_the_rows_that_it_does_not_mark():
    frame = pd.DataFrame({"hours": np.arange(1.5, 21), "open": ["x", None, None, None] * 5})
    roles = Roles(column="hours", censoring="right", censor_column="open", censor_level="x")
    assert flag_columns(frame) == ["open"]
    assert list(np.isinf(observations(frame, roles).high)) == list(frame.open.notna())
