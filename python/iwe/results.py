"""What the engine returns. Points and money are `Decimal`s, and `to_dict()` gives plain JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from iwe._view import Field, View, loads

Verdict = Literal["accept", "review", "reject"]
Severity = Literal["error", "review", "warning"]


class Location(View):
    """A place in a file. In a spreadsheet or a Word file, `to_dict()` also names the cell."""

    file = Field[str]()
    line = Field[int | None]()
    column = Field[int | None]()


class Diagnostic(View):
    """A problem of the workspace, or of a request."""

    severity = Field[Severity]()
    code = Field[str]()
    message = Field[str]()
    help = Field[str | None]()
    at = Field[Location | None](Location)


class Finding(View):
    """Something to mend, or for a person to decide. `str` gives it in one line."""

    rule = Field[str]()
    layer = Field[Literal["framework", "validator", "assertion", "rubric", "hitl"]]()
    severity = Field[Severity]()
    collection = Field[str | None]()
    key = Field[str | None]()
    pointer = Field[str]()
    message = Field[str]()
    hint = Field[str | None]()
    reviewer = Field[str | None]()
    at = Field[Location | None](Location)


class RecordResult(View):
    """One subject's result. Its score is a range while a `judge` question is unanswered."""

    collection = Field[str]()
    key = Field[str | None]()
    verdict = Field[Verdict]()
    points = Field(Decimal)
    score = Field(Decimal)
    score_high = Field[Decimal | None](Decimal)


class Report(View):
    """The verdict on some outputs. `str` gives the concise format."""

    workspace = Field[str]()
    verdict = Field[Verdict]()
    points = Field(Decimal)
    max_points = Field(Decimal)
    quality = Field(Decimal)
    records = Field(RecordResult.each)

    @property
    def findings(self) -> list[Finding]:
        return list(map(Finding, self._fields()["findings"], self._text.split("\n")))

    def _field(self, name: str) -> object:
        """The totals come before the lists, which can take longer to parse than the check took."""
        if isinstance(text := self._json, str) and name != "records":
            return loads(text[: text.index(',"findings":[')] + "}")[name]
        return super()._field(name)


class Change(View):
    """What one edit did. Findings are told apart by rule and record."""

    reward = Field(Decimal)

    @property
    def added(self) -> list[Finding]:
        return list(map(Finding, self._fields()["added"], self._text.split("\n")))

    @property
    def removed(self) -> list[Finding]:
        fields = self._fields()
        return list(map(Finding, fields["removed"], self._text.split("\n")[len(fields["added"]) :]))

    def __str__(self) -> str:
        lines = [f"+ {each}" for each in self.added] + [f"- {each}" for each in self.removed]
        return "\n".join([*lines, f"reward {self.reward}"])


class Task(View):
    """One unit of work. Its price is its `value`, or its `hours` at its `hourly_wage`."""

    id = Field[str]()
    prompt = Field[str]()
    subjects = Field[dict[str, list[str] | Literal["*"]]]()
    may_change = Field[list[str] | None]()
    materials = Field[list[str]]()
    value = Field[Decimal | None](Decimal)
    hours = Field[Decimal | None](Decimal)
    hourly_wage = Field[Decimal | None](Decimal)
    max_steps = Field[int]()


class _Judged(View):
    episode = Field[str]()

    @property
    def report(self) -> Report:
        return Report(self._fields()["report"], self._text)


class Started(_Judged):
    """An episode that has just opened. `dir` is its own outputs folder."""

    dir = Field(Path)
    brief = Field[str]()


class Answered(View):
    """The files that an answer was written to, and why none was found, if so."""

    files = Field[list[str]]()
    malformed = Field[str | None]()


class Payment(View):
    amount = Field(Decimal)
    status = Field[Literal["paid", "held", "none"]]()
    reason = Field[str | None]()


class OpenQuestion(View):
    """A `judge` question that has no answer yet, and why."""

    collection = Field[str]()
    key = Field[str]()
    question = Field[str]()
    why = Field[str]()


class Step(_Judged):
    """One judged version. `verdict`, `return_` and `payment` are None until it is `done`."""

    step = Field[int]()
    reward = Field(Decimal)
    done = Field[bool]()
    steps_left = Field[int]()
    verdict = Field[Verdict | None]()
    return_ = Field[Decimal | None](Decimal, "return")
    payment = Field[Payment | None](Payment)

    @property
    def questions(self) -> list[OpenQuestion]:
        return OpenQuestion.each(self._fields().get("questions", []))


class Applied(View):
    episode = Field[str]()
    files = Field[list[str]]()
    records = Field[int]()


class Episode(View):
    """An episode, and where it stands."""

    episode = Field[str]()
    task = Field[str]()
    agent = Field[str]()
    state = Field[str]()
    applied = Field[bool]()
    steps = Field[int]()
    steps_left = Field[int]()
    points = Field(Decimal)
    return_ = Field(Decimal, "return")
    why = Field[str | None]()


class RecordedStep(View):
    """Step 0 is the start. `diff` is of the files, from the step before."""

    step = Field[int]()
    at = Field[str]()
    verdict = Field[Verdict]()
    points = Field(Decimal)
    reward = Field(Decimal)
    diff = Field[str]()
    report = Field[dict[str, Any]]()


class History(Episode):
    history = Field(RecordedStep.each)


class Scored(View):
    """What one completion earned. `passed` is the all-or-nothing reward."""

    reward = Field(float)
    passed = Field[bool]()
    verdict = Field[Verdict]()
    points = Field(Decimal)
    max_points = Field(Decimal)
    malformed = Field[str | None]()
    outage = Field[str | None]()
    unjudged = Field[str | None]()


class Charged(View):
    """A cost in the books. It is `repeated` if its id was there already."""

    id = Field[str]()
    agent = Field[str]()
    channel = Field[str]()
    amount = Field(Decimal)
    repeated = Field[bool]()
    balance = Field(Decimal)


class Standing(View):
    """One agent's money."""

    agent = Field[str]()
    balance = Field(Decimal)
    income = Field(Decimal)
    cost = Field(Decimal)
    held = Field(Decimal)
    status = Field[Literal["bankrupt", "struggling", "stable", "thriving"]]()


class Ledger(View):
    currency = Field[str | None]()
    agents = Field(Standing.each)


class Verification(Ledger):
    """The books, worked out again from the episodes."""

    ok = Field[bool]()
    discrepancies = Field[list[dict[str, str]]]()


class Merged(View):
    """What a merge brought. `episodes` gives each one's id here, by its id there."""

    added = Field[int]()
    continued = Field[int]()
    costs = Field[int]()
    episodes = Field[dict[str, str]]()
    conflicts = Field[list[str]]()


class PairSummary(View):
    """Figures about an export. A `max_length` over `longest_row_bytes` makes TRL keep every row."""

    rows = Field[int]()
    test_rows = Field[int | None]()
    duplicates = Field[int]()
    by_rule = Field[dict[str, int]]()
    longest_row_bytes = Field[int]()
    files = Field[list[str]]()


@dataclass(frozen=True)
class Deliverable:
    """A rendered file. `path` is where it was saved, if it was."""

    name: str
    template: str
    key: str | None
    verdict: Verdict
    draft: bool
    content: bytes = field(repr=False)
    path: Path | None
