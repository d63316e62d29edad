"""The reader's options, and the error that asks for one."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from densitylib.core.errors import DataError

ONE_COLUMN = "none"  # the separator of a file whose lines are not to be split

Mark = Literal[".", ","]


class ReadOptions(BaseModel):
    """How to read a file. An option left as None is detected."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    separator: Annotated[str, Field(pattern=rf"^([\t !#-~]|{ONE_COLUMN})$")] | None = None
    decimal: Mark | None = None
    header_row: Annotated[int, Field(ge=0, le=100_000)] | None = None
    encoding: Annotated[str, Field(pattern=r"^[A-Za-z0-9_ -]{1,40}$")] | None = None
    sheet: Annotated[str, Field(max_length=100)] | None = None
    missing: Annotated[tuple[Annotated[str, Field(max_length=40)], ...], Field(max_length=50)] = ()


class AmbiguousFile(DataError):
    """The file can be read in several ways. `choices` describes each value of `option`."""

    def __init__(self, question: str, option: str, choices: dict[Any, str]) -> None:
        super().__init__(question, option, choices)
        self.question = question
        self.option = option
        self.choices = choices

    def __str__(self) -> str:
        values = " or ".join(repr(value) for value in self.choices)
        return f"{self.question} Set the option {self.option} to {values}."
