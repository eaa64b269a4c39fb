"""Results as read-only views of the JSON that the command prints."""

from __future__ import annotations

import json
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Generic, TypeVar, overload

T = TypeVar("T")
V = TypeVar("V", bound="View")

loads = json.JSONDecoder(parse_float=Decimal).decode


class View:
    """Fields are read when they are asked for. A view can be compared, copied and pickled."""

    __slots__ = ("_json", "_text")

    def __init__(self, json: str | dict[str, Any], text: str = "") -> None:
        self._json, self._text = json, text

    @classmethod
    def each(cls: type[V], items: str | list[dict[str, Any]]) -> list[V]:
        return [cls(item) for item in (loads(items) if isinstance(items, str) else items)]

    def _fields(self) -> dict[str, Any]:
        if isinstance(fields := self._json, str):
            parsed: dict[str, Any] = loads(fields)
            self._json = parsed
            return parsed
        return fields

    def _field(self, name: str) -> Any:  # noqa: ANN401
        return self._fields().get(name)

    def to_dict(self) -> dict[str, Any]:
        """What `json.loads` makes of the command's JSON, so `json.dumps` takes it as it is."""
        if isinstance(self._json, str):
            return dict(json.loads(self._json))
        return {name: _plain(value) for name, value in self._json.items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __repr__(self) -> str:
        brief = (f"{name}={_brief(value)}" for name, value in self._fields().items())
        return f"{type(self).__name__}({', '.join(brief)})"

    def __str__(self) -> str:
        return self._text.rstrip("\n") or repr(self)


class Field(Generic[T]):
    """A member of a view's JSON. Where that is null or absent, so is the field."""

    def __init__(self, convert: Callable[[Any], T] | None = None, name: str = "") -> None:
        self.convert, self.name = convert, name

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.name or name

    @overload
    def __get__(self, view: None, owner: type) -> Field[T]: ...
    @overload
    def __get__(self, view: View, owner: type) -> T: ...
    def __get__(self, view: View | None, owner: type) -> object:
        if view is None:
            return self
        value = view._field(self.name)
        return value if value is None or self.convert is None else self.convert(value)


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_plain(element) for element in value]
    return float(value) if isinstance(value, Decimal) else value


def _brief(value: object) -> str:
    shown = repr(value[:3] if isinstance(value, list) else value)
    if isinstance(value, list) and (len(value) > 3 or len(shown) > 120):
        return f"<list of {len(value)}>"
    return shown if len(shown) <= 120 else shown[:119] + "…"
