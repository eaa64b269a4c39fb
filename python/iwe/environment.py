"""Recorded episodes, their money, and the training data made of them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, TypedDict
from weakref import WeakSet

from iwe import _native
from iwe.errors import ConflictError
from iwe.flows import Flows
from iwe.results import (
    Answered,
    Applied,
    Charged,
    Deliverable,
    Episode,
    History,
    Ledger,
    Merged,
    PairSummary,
    Payment,
    Standing,
    Started,
    Step,
    Verification,
)
from iwe.skills import Skills
from iwe.workspace import (
    Amount,
    Day,
    PathLike,
    RenderOptions,
    Workspace,
    as_day,
    as_json,
    as_state,
    deliverables,
    loaded,
    names,
    render_choices,
)

Channel = Literal["llm_tokens", "search_api", "ocr_api", "other_api"]
PairFormat = Literal["trl", "trl-chat", "openai", "llama-factory", "kto", "sft"]

if TYPE_CHECKING:
    from typing import Unpack

# An amount as JSON, or a model and its tokens.
_Spent = str | tuple[str, int, int]


class PairFilters(TypedDict, total=False):
    """The options of `iwe pairs`, which docs/pairs.md describes."""

    rules: Iterable[str]
    agents: Iterable[str]
    tasks: Iterable[str]
    min_margin: Amount
    accepted_only: bool
    across_episodes: bool
    drafts: PathLike


class Environment(Flows, Skills):
    """A workspace with its store. It offers no way to decide a review, or to approve a skill.

    The store is in `state`, or IWE_STATE, or the workspace's `.iwe/`. Threads that share one
    `Environment` take turns. Steps ask the judge of IWE_JUDGE_MODEL, if that is set.
    """

    def __init__(
        self, workspace: Workspace | PathLike, *, state: PathLike | None = None, today: Day = None
    ) -> None:
        self.workspace, self.today = loaded(workspace), today
        self._native = _native.Environment(self.workspace._native, as_state(state), as_day(today))
        self._flows, self._skills = _native.Flows(self._native), _native.Skills(self._native)
        _LIVE.add(self)

    def start(self, task: str, agent: str) -> Started:
        """Opens an episode, on a snapshot of the workspace as it is now."""
        return Started(*self._native.start(task, agent))

    def prompt(self, episode: str) -> str:
        """All that a model with no access to files needs for an episode."""
        return self._native.prompt(episode)

    def answer(self, episode: str, answer: object) -> Answered:
        """Replaces the episode's outputs with a model's completion, or with records.

        One that is malformed gives findings at the next step.
        """
        return Answered(self._native.answer(episode, as_json(answer)))

    def step(self, episode: str) -> Step:
        """Judges and records the episode's folder. At `max_steps`, it is submitted as it stands."""
        return Step(*self._native.step(episode))

    def submit(self, episode: str) -> Step:
        """Takes a last step, and ends the episode."""
        return Step(*self._native.submit(episode))

    def escalate(self, episode: str, why: str) -> Step:
        """Takes a last step, and ends the episode by asking for a person."""
        return Step(*self._native.escalate(episode, why))

    def apply(self, episode: str) -> Applied:
        """Writes an accepted episode's subjects into `outputs/`."""
        return Applied(self._native.apply(episode))

    def render(
        self, episode: str, template: str | None = None, **options: Unpack[RenderOptions]
    ) -> list[Deliverable]:
        """Like `Workspace.render`, from an episode's records."""
        return deliverables(self._native.render(episode, render_choices(template, options)))

    def episodes(self) -> list[Episode]:
        return Episode.each(self._native.episodes())

    def history(self, episode: str) -> History:
        return History(self._native.history(episode))

    def payment(self, episode: str) -> Payment:
        """An episode's payment as it stands now, after any decision or merge."""
        return Payment(self._native.payment(episode))

    def merge(self, other: PathLike) -> Merged:
        """Takes in another store's history, as `iwe merge` does, or raises a `ConflictError`."""
        merged = Merged(self._native.merge(other))
        if merged.conflicts:
            error = ConflictError(f"the merge is not whole: {'; '.join(merged.conflicts)}")
            error.merged = merged
            raise error
        return merged

    def close(self) -> None:
        """Lets go of the store, so that its folder can be moved. The next call opens it again."""
        self._native.close()

    def cost(
        self, agent: str, channel: Channel, amount: Amount, *, id: str, episode: str | None = None
    ) -> Charged:
        """Charges a cost, once for each `id`."""
        return self._charge(id, agent, channel, episode, as_json(amount))

    def token_cost(
        self,
        agent: str,
        model: str,
        input_tokens: int,
        output_tokens: int,
        *,
        id: str,
        episode: str | None = None,
    ) -> Charged:
        """Charges tokens at the model's price in `iwe.yaml`, once for each `id`."""
        if input_tokens < 0 or output_tokens < 0:
            raise ValueError("a count of tokens cannot be negative")
        return self._charge(id, agent, "llm_tokens", episode, (model, input_tokens, output_tokens))

    def _charge(
        self, id: str, agent: str, channel: Channel, episode: str | None, spent: _Spent
    ) -> Charged:
        return Charged(self._native.cost((id, agent, channel, episode), spent))

    def balance(self, agent: str) -> Standing:
        return Standing(self._native.balance(agent))

    def ledger(self) -> Ledger:
        return Ledger(self._native.ledger())

    def verify(self) -> Verification:
        """Works the books out again, and lists what differs."""
        return Verification(self._native.verify())

    def pairs(
        self, format: PairFormat = "trl", **filters: Unpack[PairFilters]
    ) -> list[dict[str, Any]]:
        """The rows of `iwe pairs`, ready for `datasets.Dataset.from_list`."""
        lines = self._native.pairs(_choices(format, filters, None, 0), None)
        return [json.loads(line) for line in lines.split("\n") if line]

    def export_pairs(
        self,
        path: PathLike,
        format: PairFormat = "trl",
        *,
        split: float | None = None,
        seed: int = 0,
        **filters: Unpack[PairFilters],
    ) -> PairSummary:
        """Writes the rows as JSON Lines. `split` sets that share of tasks aside for testing."""
        return PairSummary(self._native.pairs(_choices(format, filters, split, seed), path))


_LIVE: WeakSet[Environment] = WeakSet()


def _close_all() -> None:
    """A child inherits SQLite's account of its locks but not the locks, and could lose writes."""
    for environment in list(_LIVE):
        environment.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_all)


def _choices(
    format: str, filters: PairFilters, split: float | None, seed: int
) -> dict[str, object]:
    if unknown := filters.keys() - PairFilters.__optional_keys__:
        raise TypeError(f"pairs have no filter {min(unknown)!r}")
    margin = filters.get("min_margin")
    return {
        "format": format,
        "rules": names(filters.get("rules", ())),
        "agents": names(filters.get("agents", ())),
        "tasks": names(filters.get("tasks", ())),
        "min_margin": None if margin is None else as_json(margin),
        "accepted_only": filters.get("accepted_only", False),
        "across_episodes": filters.get("across_episodes", False),
        "drafts": filters.get("drafts"),
        "split": split,
        "seed": seed,
    }
