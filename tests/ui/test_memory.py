import gc
import weakref

import pandas as pd
import pytest

from densitylib.ui.shell.session import TABLES_KEPT
from densitylib.ui.shell.table import Upload
from tests.data import rng
from tests.driving import open_app, visit


def csv(number):
    values = rng(number).gamma(3, size=60)
    return pd.DataFrame({f"x{number}": values}).to_csv(index=False).encode()


@pytest.mark.parametrize("page", ["", "leaderboard", "answers", "kde"])
def test_a_table_that_is_no_longer_offered_is_freed(page):
    app = open_app(page, content=csv(0))
    session, tables = app.session_state.session, []
    for number in range(1, TABLES_KEPT + 3):
        session.upload(Upload(f"{number}.csv", csv(number)))
        visit(app, page)
        tables.append(weakref.ref(session.table))
    gc.collect()
    assert [table() is not None for table in tables] == [False, False] + [True] * TABLES_KEPT
