"""The formulas in real R and LibreOffice. `make test-exports` installs both and runs this file."""

import re
import subprocess

import numpy as np
import openpyxl
import pytest

from densitylib.sharing.exports.formulas import excel_formulas, r_code
from tests.sharing.formula_cases import EXCEL_DIGITS, KEYS, as_typed, cases
from tests.sharing.models import SHARES


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def r_block(case):
    """Prints a line of results for each function."""
    x, p = (f"c({', '.join(map(float.hex, values))})" for values in (case.x, SHARES))
    return f"""local({{
{r_code(case.density)}
show(model_pdf({x}))
show(model_cdf({x}))
if (exists("model_quantile")) show(model_quantile({p}))
cat("end\\n")
}})"""


@pytest.mark.parametrize("key", KEYS)
def test_r_gives_the_models_numbers(key, tmp_path):
    script = tmp_path / "models.R"
    start = 'options(warn = 2)\nshow <- function(y) cat(sprintf("%.17g", y), "\\n")'
    script.write_text("\n".join([start, *map(r_block, cases(key))]))
    blocks = run("Rscript", "--vanilla", script).replace("NA", "NaN").split("end\n")[:-1]
    faults = []
    for case, block in zip(cases(key), blocks, strict=True):
        faults += case.faults(*(np.array(line.split(), float) for line in block.splitlines()))
    assert not faults, "\n".join(faults)


def add_rows(sheet, formula, values):
    """One row for each value, with the formula filled down. Gives the rows' positions."""
    assert len(formula) <= 8192
    stored = re.sub(r"[A-Z.]+\.(DIST|INV)", r"_xlfn.\g<0>", formula)  # as Excel saves these names
    first = sheet.max_row
    for row, value in enumerate(as_typed(values), first + 1):
        sheet.cell(row, 1, value)
        sheet.cell(row, 2, stored.replace("A1", f"A{row}"))
    return slice(first, first + len(values))


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    return f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"


@pytest.mark.parametrize("key", KEYS)
def test_libreoffice_gives_the_models_numbers(key, tmp_path, profile):
    book, places = openpyxl.Workbook(), []
    book.active.append(["value", "result"])
    for case in cases(key):
        pairs = zip(excel_formulas(case.density), (case.x, case.x, SHARES), strict=True)
        places.append([add_rows(book.active, text, values) for text, values in pairs if text])
    book.save(file := tmp_path / "models.xlsx")
    run(
        "soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out", file
    )
    cells = openpyxl.load_workbook(tmp_path / "out" / file.name, data_only=True).active["B"]
    results = np.array([cell.value if cell.data_type == "n" else np.nan for cell in cells], float)
    faults = []
    for case, rows in zip(cases(key), places, strict=True):
        faults += case.faults(*(results[own] for own in rows), digits=EXCEL_DIGITS)
    assert not faults, "\n".join(faults)
