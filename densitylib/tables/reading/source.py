"""From a path, bytes or an open file to bytes, and from bytes to text."""

import gzip
import io
import os
import re
import zlib
from pathlib import Path
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes

from densitylib.core.errors import DataError
from densitylib.tables.reading.limits import limits

Source = str | os.PathLike[str] | bytes | IO[bytes]

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1e]")
_DOCUMENT = re.compile(r'\s*(%PDF|<!doctype|<html|<\?xml|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def load(source: Source) -> bytes:
    """The content of `source`, unpacked if it is gzipped."""
    try:
        if isinstance(source, bytes):
            limits().check_size(len(source))
            data = source
        elif isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                data = _read_within_limit(file)
        else:
            data = _read_within_limit(source)
        if data.startswith(b"\x1f\x8b"):
            data = _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)))
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"The file cannot be read: {error}") from error
    return data


def decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with a newline ending every line, and the encoding that it had."""
    encoding = encoding or _detect_encoding(data)
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
        _require_table(text[:4096])
        data = text.encode()
    except (LookupError, UnicodeError) as error:
        raise DataError(f"The file is not {encoding} text. Set the option encoding.") from error
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    data = data.replace(b"\0", b"")  # fixed-width exports pad with it
    if not data or data.isspace():
        raise DataError("The file is empty.")
    return data if data.endswith(b"\n") else data + b"\n", encoding


def _read_within_limit(file: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(2**22):
        limits().check_size(content.tell() + len(chunk))
        content.write(chunk)
    return content.getvalue()


def _detect_encoding(data: bytes) -> str:
    # With more candidates it garbles £ and €; with the default threshold it rejects prices.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    # Its own ranking favours letters: it takes the UTF-8 of "≤" for three Western ones, and a
    # short Western file for one line of Chinese in UTF-16.
    match = max(matches, key=_plausibility, default=None)
    if match is None:
        raise DataError("The file is not a table, or it needs the option encoding.")
    return match.encoding


def _plausibility(match: CharsetMatch) -> tuple[bool, bool]:
    return "\n" in str(match), match.encoding == "utf_8" and match.multi_byte_usage > 0


def _require_table(start: str) -> None:
    is_binary = len(_CONTROL.findall(start)) > len(start) / 50 or start.count("\0") > len(start) / 3
    if is_binary or _DOCUMENT.match(start):
        raise DataError("The file is not a table. Save it as CSV, Excel or Parquet.")
