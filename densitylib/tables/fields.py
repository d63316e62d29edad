"""The types of choices that are stored in links, and so are checked and bounded."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

Text = Annotated[str, Field(max_length=2000)]
Limits = tuple[float | None, float | None]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        return self.model_validate(dict(self) | changes)
