"""Excel workbooks. A sheet is written out as text, to be read by the same rules as a CSV file."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from densitylib.core.errors import DataError
from densitylib.tables.reading.delimited import read_delimited
from densitylib.tables.reading.limits import limits
from densitylib.tables.reading.marks import choose_marks, mark_evidence
from densitylib.tables.reading.options import Mark, ReadOptions
from densitylib.tables.reading.report import Reading

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
_NOT_A_WORKBOOK = "The file is not a readable Excel workbook. Unpack it, if it is an archive."

Sheet = Sequence[Sequence[object]]


def read_workbook(data: bytes, options: ReadOptions) -> Reading:
    if data.startswith(XLSX):
        _check_archive(data)
    sheets, name, rows = _open_sheet(data, options.sheet)
    mark = options.decimal or _mark_of_text_cells(rows, name)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_text(c, mark) for c in row] for row in rows)
    as_text = options.model_copy(update={"separator": ",", "decimal": mark})
    reading = read_delimited(text.getvalue().encode(), as_text)
    found = {"separator": None, "encoding": None, "sheet": name}
    return replace(reading, sheets=sheets, detected=reading.detected.model_copy(update=found))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """Empty for a file that is no workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    if not data.startswith((XLSX, XLS)):
        return ()
    if data.startswith(XLSX):
        _check_archive(data)
    try:
        sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)).sheets_metadata
    except CalamineError as error:
        raise DataError(_NOT_A_WORKBOOK) from error
    return tuple(sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet)


def _check_archive(data: bytes) -> None:
    """Apply the limits before Calamine allocates the rectangle around a sheet's cells."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise DataError(_NOT_A_WORKBOOK)
            limits().check_size(sum(member.file_size for member in archive.infolist()))
            for name in archive.namelist():
                if name.startswith("xl/worksheets/"):
                    limits().check_shape(*_extent(archive.read(name)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(_NOT_A_WORKBOOK) from error


def _extent(xml: bytes) -> tuple[int, int]:
    last_row, letters = 0, set()
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    widths = (sum((c - 64) * 26**i for i, c in enumerate(name[::-1])) for name in letters)
    return last_row, max(widths, default=0)


def _open_sheet(data: bytes, wanted: str | None) -> tuple[tuple[str, ...], str, Sheet]:
    """All names, and the wanted sheet: by default the first visible one with numbers."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if wanted is not None and wanted not in names:
            raise DataError(f"There is no sheet {wanted!r}. The sheets are: {', '.join(names)}.")
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        fallback = None
        for name in visible if wanted is None else [wanted]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows: Sheet = sheet.to_python(skip_empty_area=False)
            if sum(any(type(cell) in (int, float) for cell in row) for row in rows) > 1:
                return names, name, rows
            if rows and fallback is None:
                fallback = names, name, rows
    except CalamineError as error:
        raise DataError(_NOT_A_WORKBOOK) from error
    if fallback is None:
        raise DataError("The sheet is empty.")
    return fallback


def _mark_of_text_cells(rows: Sheet, name: str) -> Mark:
    """The decimal mark of the numbers that are stored as text. Numeric cells have none."""
    cells = [cell.strip() for row in rows for cell in row if isinstance(cell, str)]
    evidence = mark_evidence(pa.chunked_array([cells], pa.string()))
    return choose_marks({name: evidence}, ",").get(name, ".")


def _text(cell: object, mark: Mark) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return " ".join(str(cell).split())  # without line breaks, a line is the sheet's row
