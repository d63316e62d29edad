import pytest
from streamlit.testing.v1 import AppTest

from densitylib.home import DASHBOARD
from densitylib.ui.shell.share_host import is_local


@pytest.mark.parametrize(
    ("query", "store", "cause"),
    [
        ({"version": "3"}, False, "newer release"),
        ({"seed": "{"}, False, "damaged"),
        ({"data": "eJzLSM3JyQ"}, False, "damaged"),
        ({"data": "é"}, False, "damaged"),
        ({"link": "a" * 32}, False, "is not set"),
        ({"link": "a" * 32}, True, "expired or was deleted"),
        ({"link": "a" * 20}, True, "damaged"),
        ({"delete": "a" * 32}, True, "no such link"),
    ],
)
def test_a_bad_link_gets_a_clear_page(query, store, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("DENSITYLIB_STORE", str(tmp_path) if store else "")
    app = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
    app.query_params.update(query)
    assert cause in app.run().error[0].value
    assert [button.label for button in app.button] == ["Start afresh"]


def test_the_store_can_be_a_streamlit_secret(tmp_path, monkeypatch):
    monkeypatch.delenv("DENSITYLIB_STORE", raising=False)
    app = AppTest.from_file(str(DASHBOARD / "app.py"), default_timeout=120)
    app.secrets["DENSITYLIB_STORE"] = str(tmp_path)
    app.query_params["link"] = "a" * 32
    assert "expired or was deleted" in app.run().error[0].value


@pytest.mark.parametrize(
    ("host", "local"),
    [
        ("localhost:8501", True),
        ("127.0.0.1", True),
        ("[::1]:8501", True),
        ("localhost.example.org", False),
        ("192.0.2.1", False),
    ],
)
def test_which_addresses_are_local(host, local):
    assert is_local(f"http://{host}/kde") == local
