"""A loaded workspace, and a live check of it."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict

from iwe import _native
from iwe.errors import RefusedError, WorkspaceError
from iwe.results import Change, Deliverable, Diagnostic, Report, Task

if TYPE_CHECKING:
    from typing import Unpack

PathLike = str | os.PathLike[str]
Amount = Decimal | int | float | str
Day = date | str | None
Outputs = Mapping[str, object] | PathLike | None


class RenderOptions(TypedDict, total=False):
    """The options of `iwe render`. Nothing is saved unless `out` names a file or a folder."""

    kind: Literal["md", "html", "docx", "xlsx"]
    each: str
    key: str
    style: str
    draft: bool
    out: PathLike


class Workspace:
    """Frameworks and policies, checked and compiled once. Each check reads the records afresh.

    It pickles as its files, so it can be sent to a process that shares no disk with this one.
    """

    def __init__(self, folder: PathLike | None = None) -> None:
        """By default, the nearest folder from here upwards with an `iwe.yaml`."""
        try:
            self._native = _native.Workspace.load(folder)
        except RefusedError as error:
            raise WorkspaceError(str(error), error.diagnostics) from None

    @classmethod
    def init(cls, folder: PathLike) -> Workspace:
        """Writes a small workspace that passes, and loads it. It overwrites nothing."""
        _native.Workspace.init(folder)
        return cls(folder)

    @property
    def name(self) -> str:
        return self._native.name()

    @property
    def folder(self) -> Path | None:
        """None once it has been unpickled."""
        return self._native.folder()

    @property
    def warnings(self) -> list[Diagnostic]:
        """What loaded, but deserves a look."""
        return Diagnostic.each(self._native.warnings())

    def check(
        self,
        outputs: Outputs = None,
        *,
        today: Day = None,
        state: PathLike | None = None,
        judge: bool = False,
    ) -> Report:
        """Judges the outputs, under the answers and approvals in the store.

        `outputs` is a folder in place of `outputs/`, or records by collection: each a list, one
        record, or JSON text. Collections that it leaves out are read from their files.

        It writes nothing and calls no network, unless `judge` asks it to put the open questions to
        the judge of IWE_JUDGE_MODEL.
        """
        report, reasons = self._native.check(_given(outputs, today), as_state(state), judge)
        for reason in reasons:
            warnings.warn(f"a question stays unanswered: {reason}", stacklevel=2)
        return Report(*report)

    def checker(
        self, outputs: Outputs = None, *, today: Day = None, state: PathLike | None = None
    ) -> Checker:
        """Like `check`, but it stays loaded for edits."""
        return Checker(self._native.checker(_given(outputs, today), as_state(state)))

    def tasks(self) -> list[Task]:
        return Task.each(self._native.tasks())

    def explain(self) -> str:
        """The frameworks and rules in Markdown, for a person or an agent."""
        return self._native.explain()

    def render(
        self,
        template: str | None = None,
        *,
        outputs: PathLike | None = None,
        today: Day = None,
        **options: Unpack[RenderOptions],
    ) -> list[Deliverable]:
        """Fills a template, or every one. Records with errors are refused, except in a `draft`."""
        choices = render_choices(template, options) | {"outputs": outputs, "today": as_day(today)}
        return deliverables(self._native.render(choices))

    def __getstate__(self) -> tuple[dict[str, bytes], set[str]]:
        return self._native.pack()

    def __setstate__(self, packed: tuple[dict[str, bytes], set[str]]) -> None:
        self._native = _native.Workspace.unpack(packed)

    def __deepcopy__(self, memo: object) -> Workspace:
        """It never changes, and a copy by its files would lose its folder."""
        return self

    def __copy__(self) -> Workspace:
        return self

    def __repr__(self) -> str:
        return f"<iwe.Workspace {self.name!r}>"


class Checker:
    """Records held in memory. An edit costs in proportion to those that it affects."""

    def __init__(self, native: _native.Checker) -> None:
        self._native = native

    def put(self, collection: str, record: Mapping[str, object] | str) -> Change:
        """Adds a record, or replaces those with its key. Text is read as JSON."""
        return Change(*self._native.put(collection, record))

    def remove(self, collection: str, key: str | int | Decimal | date) -> Change:
        """Removes the records with this key. If there are none, nothing changes."""
        return Change(*self._native.remove(collection, str(key)))

    def report(self) -> Report:
        """It equals a fresh check of the records as they are now."""
        return Report(*self._native.report())


def loaded(workspace: Workspace | PathLike) -> Workspace:
    return workspace if isinstance(workspace, Workspace) else Workspace(workspace)


def names(given: Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def known_tasks(workspace: Workspace, given: Iterable[str] | None) -> list[str]:
    """By default, all."""
    known = [each.id for each in workspace.tasks()]
    wanted = known if given is None else names(given)
    if unknown := set(wanted) - set(known):
        raise RefusedError(f"there is no task `{min(unknown)}`")
    return wanted


def as_state(state: PathLike | None) -> PathLike | None:
    return state or os.environ.get("IWE_STATE") or None


def as_day(today: Day) -> str | None:
    return f"{today:%Y-%m-%d}" if isinstance(today, date) else today


def as_json(records: object) -> str:
    return records if isinstance(records, str) else _native.dumps(records)


def render_choices(template: str | None, options: RenderOptions) -> dict[str, object]:
    if unknown := options.keys() - RenderOptions.__optional_keys__:
        raise TypeError(f"rendering has no option {min(unknown)!r}")
    unset = dict.fromkeys([*RenderOptions.__optional_keys__, "outputs", "today"])
    return {**unset, "template": template, "draft": False, **options}


def deliverables(made: list[tuple[str, bytes, Path | None]]) -> list[Deliverable]:
    def deliverable(about: str, content: bytes, path: Path | None) -> Deliverable:
        fields = map(json.loads(about).get, ("name", "template", "key", "verdict", "draft"))
        name, template, key, verdict, draft = fields
        return Deliverable(name, template, key, verdict, draft, content, path)

    return [deliverable(*each) for each in made]


def _given(outputs: Outputs, today: Day) -> tuple[dict[str, object], PathLike | None, str | None]:
    if isinstance(outputs, Mapping):
        return dict(outputs), None, as_day(today)
    if isinstance(outputs, list | tuple):
        raise TypeError('give `outputs` by collection, as in {"projects": [...]}')
    return {}, outputs, as_day(today)
