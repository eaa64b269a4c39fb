"""Why there is no verdict. An agent's bad work is never an error: it gives a report."""

from __future__ import annotations

from collections.abc import Sequence

from iwe.results import Diagnostic, Merged, Report

# Problems of a workspace that have no place in one of its files.
_BROKEN = {"manifest", "no_workspace", "outside_workspace", "store", "task", "unreadable"}


class Error(Exception):
    """What the command would exit with 2 for."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)

    @property
    def code(self) -> str | None:
        """A stable name for the first problem, such as `unknown_task`."""
        errors = (each.code for each in self.diagnostics if each.severity == "error")
        return next(errors, None)


class WorkspaceError(Error):
    """The workspace or its store is broken. Nothing should be rewarded or paid on its word."""


class MaterialsError(WorkspaceError):
    """A material cannot be read or breaks its framework. The findings of `report` say where."""

    report: Report


class RefusedError(Error):
    """The request was refused, and nothing changed."""


class ConflictError(Error):
    """A merge left something out. The rest was taken in, as `merged` says."""

    merged: Merged


def from_engine(message: str, problems: str, report: tuple[str, str] | None) -> Error:
    if report is not None:
        error = MaterialsError(message)
        error.report = Report(*report)
        return error
    diagnostics = Diagnostic.each(problems)
    is_broken = any(each.at or each.code in _BROKEN for each in diagnostics)
    return (WorkspaceError if is_broken else RefusedError)(message, diagnostics)
