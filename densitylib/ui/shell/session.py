"""One visitor's tables, and the study of each. Only the methods here change them."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from densitylib.core.errors import DataError
from densitylib.sharing import address, links
from densitylib.sharing.address import FILE, Query
from densitylib.sharing.store import Store
from densitylib.sharing.study import Study, sample_study
from densitylib.tables.reading import LimitExceeded, ReadOptions, sheet_names
from densitylib.tables.samples import SAMPLES
from densitylib.ui.shell.table import Origin, Table, Upload, sample_table

TABLES_KEPT, STUDIES_KEPT = 3, 100
EARLIER_BYTES = 50 * 2**20  # of the files that are kept besides the newest
SHEETS = "sheets"  # the parameter with the addresses of a workbook's other sheets


class StudyKey(NamedTuple):
    """Reading options can change the columns, and changing them back finds their study again."""

    table: str
    sheet: str | None
    columns: tuple[str, ...]

    @classmethod
    def from_table(cls, table: Table) -> "StudyKey":
        return cls(table.id, table.sheet, tuple(table.frame.columns))


class Refusal(NamedTuple):
    """Why a file was not loaded. It keeps the `upload` only if other options might read it."""

    name: str
    error: DataError
    upload: Upload | None
    options: ReadOptions

    @classmethod
    def from_error(cls, upload: Upload, options: ReadOptions, error: DataError) -> "Refusal":
        hopeless = isinstance(error, LimitExceeded) or not upload.content.strip()
        error.__cause__ = error.__context__ = None  # their frames hold the bytes too
        return cls(upload.name, error.with_traceback(None), None if hopeless else upload, options)


@dataclass
class SecondFile:
    """A file whose rows are scored by a model of the table `owner`."""

    owner: str = ""
    table: Table | None = None
    refusal: Refusal | None = None

    def load(self, upload: Upload, options: ReadOptions) -> None:
        try:
            self.table, self.refusal = Table.read(upload, options), None
        except DataError as error:
            self.refusal = Refusal.from_error(upload, options, error)


@dataclass
class Session:
    study: Study = field(default_factory=lambda: Study(sample=None))
    table: Table | None = None  # None while an address waits for its file
    awaited: Query | None = None  # that address
    refusal: Refusal | None = None
    own_tables: dict[str, Table] = field(default_factory=dict)  # by id, the newest last
    second: SecondFile = field(default_factory=SecondFile)
    _studies: dict[StudyKey, Study] = field(default_factory=dict)  # the newest last
    _unread_sheets: dict[tuple[str, str], Query] = field(default_factory=dict)  # from an address

    def choose(self, study: Study) -> None:
        self.study, self.refusal = study, None

    def switch(self, table_id: str) -> None:
        """To a sample, or to one of the visitor's own tables."""
        self._use(sample_table(table_id) if table_id in SAMPLES else self.own_tables[table_id])

    def upload(self, upload: Upload) -> None:
        """A file that was seen before is read as it was then."""
        if self.awaited is None or not self._resumes(self.awaited, upload, keep_lab=True):
            self._put_away()
            known = list(self._sheet_studies(upload.id).values())
            self.load(upload, known[-1].reading if known else ReadOptions())

    def load(self, upload: Upload, options: ReadOptions) -> None:
        """If the file cannot be used, the table in use and its study stay."""
        try:
            table = Table.read_usable(upload, options)
        except DataError as error:
            self.refusal = Refusal.from_error(upload, options, error)
        else:
            self._use(table)

    def open_sheet(self, upload: Upload, sheet: str) -> None:
        """Each sheet is a table with its own study and reading options."""
        unread = self._unread_sheets.pop((upload.id, sheet), None)
        if unread is None or not self._resumes(unread, upload, keep_lab=True):
            study = self._sheet_studies(upload.id).get(sheet)
            self.load(upload, study.reading if study else ReadOptions(sheet=sheet))

    def query(self) -> dict[str, str]:
        """The address that `restore` turns back into this table and study."""
        if (table := self.table) is None:
            return address.with_lab(self.awaited or {}, self.study.lab)
        if table.origin and self.study == links.study_in({}, table.origin.snapshot):
            return table.origin.query
        source = table.origin.query if table.origin else {FILE: table.id} if table.upload else {}
        return source | address.to_query(self.study, table.secret) | self._other_sheets(table)

    def restore(self, query: Query, store: Callable[[], Store | None]) -> None:
        """Follow an address. One that needs a file which is not here waits for it."""
        if link := links.origin(query):
            held = (
                t.origin for t in self.own_tables.values() if t.origin and t.origin.query == link
            )
            origin = next(held, None) or Origin(link, links.load(link, store()))
            table = self.own_tables.get(origin.snapshot.secret.hex()) or Table.shared(origin)
            self._use(table, links.study_in(query, origin.snapshot))
        elif sample := (outline := address.outline(query)).sample:
            table = sample_table(sample)
            self._use(table, address.from_query(query, table.frame))
        elif not (
            (own := self.own_tables.get(query.get(FILE, "")))
            and own.upload
            and self._resumes(query, own.upload)
        ):
            self._put_away()
            self.table, self.awaited = None, query
            self.choose(Study(sample=None, lab=outline.lab))

    def _resumes(self, query: Query, upload: Upload, keep_lab: bool = False) -> bool:
        """Use the file with the study in `query`, if that study is about this file."""
        if query.get(FILE, upload.id) != upload.id:
            return False
        outline, held = address.outline(query), self.own_tables.get(upload.id)
        try:
            options = outline.reading
            if FILE in query and options.sheet:
                sheets = {address.digest(n, upload.secret): n for n in sheet_names(upload.content)}
                options = options.model_copy(update={"sheet": sheets.get(options.sheet)})
            table = held if held and held.options == options else Table.read_usable(upload, options)
        except DataError:
            return False
        # An address without a file's digest fits any file that has its columns.
        if FILE not in query and outline.restricted_to(table.frame.columns) != outline:
            return False
        study = address.from_query(query, table.frame, upload.secret * (FILE in query))
        self.awaited = None
        self._use(table, study.changed(lab=self.study.lab) if keep_lab else study)
        others, known = address.nested(query, SHEETS), self._sheet_studies(upload.id)
        for sheet in table.reading.sheets if table.reading else ():
            if sheet not in known and (own := others.get(address.digest(sheet, upload.secret))):
                self._unread_sheets[upload.id, sheet] = own | {FILE: upload.id}
        return True

    def _other_sheets(self, table: Table) -> dict[str, str]:
        queries: dict[str | None, Query] = {
            sheet: query for (id, sheet), query in self._unread_sheets.items() if id == table.id
        }
        for sheet, study in self._sheet_studies(table.id).items():
            queries[sheet] = address.to_query(study.changed(lab={}), table.secret)
        others = {
            address.digest(s, table.secret): q for s, q in queries.items() if s and s != table.sheet
        }
        return {SHEETS: json.dumps(others, separators=(",", ":"), sort_keys=True)} if others else {}

    def _sheet_studies(self, table_id: str) -> dict[str | None, Study]:
        """The newest study of each sheet, the newest of all last."""
        found: dict[str | None, Study] = {}
        for key, study in self._studies.items():
            if key.table == table_id:
                found.pop(key.sheet, None)
                found[key.sheet] = study
        return found

    def _put_away(self) -> None:
        if self.table is not None:
            key = StudyKey.from_table(self.table)
            self._studies.pop(key, None)
            self._studies = dict([*self._studies.items(), (key, self.study)][-STUDIES_KEPT:])

    def _use(self, table: Table, study: Study | None = None) -> None:
        self._put_away()
        if study is None:
            fresh = sample_study(table.id) if table.id in SAMPLES else Study(sample=None)
            newest = self._sheet_studies(table.id).get(table.sheet, fresh)
            study = self._studies.get(StudyKey.from_table(table), newest)
            study = study.restricted_to(table.frame.columns).changed(lab=self.study.lab)
        self.table = table
        self.choose(study.changed(reading=table.options).with_defaults(table.frame))
        if table.id not in SAMPLES:
            self._keep(table)

    def _keep(self, table: Table) -> None:
        earlier = [own for own in self.own_tables.values() if own.id != table.id][1 - TABLES_KEPT :]
        small = [
            t
            for t in earlier
            if len(t.upload.content if t.upload else b"") * len(earlier) <= EARLIER_BYTES
        ]
        self.own_tables = {own.id: own for own in [*small, table]}
        if self.second.owner not in {*self.own_tables, *SAMPLES}:
            self.second = SecondFile()
