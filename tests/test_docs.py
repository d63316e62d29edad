import json
import re

import pytest

import densitylib as dl
from densitylib.home import DASHBOARD

PAGES = [DASHBOARD / "README.md", *sorted((DASHBOARD / "docs").glob("*.md"))]
EXAMPLES = {
    page.name: code
    for page in PAGES
    if (code := "\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)))
}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "sample_data").symlink_to(DASHBOARD / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(compile(EXAMPLES[page], page, "exec"), names)
    assert "dl" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_notebook_runs(monkeypatch):
    monkeypatch.chdir(DASHBOARD / "examples")
    cells = json.loads((DASHBOARD / "examples" / "quickstart.ipynb").read_text("utf-8"))["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            *statements, last = cell["source"]
            exec("".join(statements), names)
            assert eval(last, names) is not None, last


def test_the_reference_lists_every_public_name():
    listed = set(re.findall(r"`(\w+)", (DASHBOARD / "docs" / "api.md").read_text("utf-8")))
    assert set(dl.__all__) <= listed


def test_paths_in_the_docs_exist():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    paths = set(re.findall(r"`((?:\w+/)+\w+\.py)`", text))
    roots = DASHBOARD, DASHBOARD / "densitylib"
    assert paths and [p for p in paths if not any((root / p).exists() for root in roots)] == []
