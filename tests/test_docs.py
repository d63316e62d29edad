import re

import pytest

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
