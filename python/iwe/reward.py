"""Rewards and prompts for trainers. Each completion is judged alone, and nothing is recorded."""

from __future__ import annotations

import functools
import logging
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from iwe import _native
from iwe.errors import RefusedError
from iwe.results import Scored
from iwe.workspace import Day, PathLike, Workspace, as_day, loaded, names

Completion = str | Sequence[Mapping[str, Any]]

_LOG = logging.getLogger("iwe")


class RewardFunction:
    """What `reward_function` returns. It stands on the workspace as it was when it was made."""

    def __init__(self, workspace: Workspace, all_or_nothing: bool, today: Day) -> None:
        self.__name__ = "iwe_passed" if all_or_nothing else "iwe_reward"
        self._workspace, self._all_or_nothing = workspace, all_or_nothing
        self._scorer = _native.Scorer(workspace._native, as_day(today), True)
        if self._scorer.lacks_judge():
            message = (
                "IWE_JUDGE_MODEL is not set, so the workspace's `judge` questions earn nothing"
            )
            warnings.warn(message, stacklevel=3)

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Completion] | None = None,
        task_id: Sequence[str] | None = None,
        **columns: object,
    ) -> list[float | None]:
        """One reward for each completion, as TRL's GRPOTrainer asks for them."""
        if completions is None or task_id is None:
            raise TypeError(
                "give `completions`, and a `task_id` for each: see `iwe.prompt_dataset`"
            )
        if isinstance(task_id, str) or isinstance(completions, str):
            raise TypeError("`completions` and `task_id` are lists; `score` takes just one")
        if len(completions) != len(task_id):
            raise ValueError(
                f"there are {len(completions)} completions, but {len(task_id)} task ids"
            )
        rewards, (outage, unjudged) = self._scorer.rewards(
            task_id, completions, self._all_or_nothing, _text_of
        )
        if outage:
            _LOG.warning("iwe: a completion has no reward: %s", outage)
        if unjudged:
            _LOG.warning("iwe: a question counts against a completion, unjudged: %s", unjudged)
        return rewards

    def score(self, task_id: str, completion: Completion) -> Scored:
        """One completion's points and verdict, and why it is malformed if it is."""
        return Scored(self._scorer.score(task_id, _text_of(completion)))

    def __reduce__(self) -> tuple[object, ...]:
        settings = (self._workspace, self._all_or_nothing, self._scorer.today())
        return RewardFunction, settings, {"__name__": self.__name__}


def reward_function(
    workspace: Workspace | PathLike, *, all_or_nothing: bool = False, today: Day = None
) -> RewardFunction:
    """A reward for TRL's GRPOTrainer, whose dataset needs a `task_id` column.

    It is points ÷ max_points, and 0 for a malformed completion or one with several answers. With
    `all_or_nothing` it is 1 where there is no error and every score is accepted, and else 0.
    Only an outage of the judge, which IWE_JUDGE_MODEL names, gives None.
    """
    return RewardFunction(loaded(workspace), all_or_nothing, today)


def compute_score(
    data_source: object,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    *,
    workspace: Workspace | PathLike | None = None,
    all_or_nothing: bool = False,
    today: Day = None,
    **others: object,
) -> float:
    """The same reward in verl's form. `ground_truth` is the task's id.

    The workspace is the argument, or else IWE_WORKSPACE, or else `extra_info["workspace"]`. It is
    loaded once in each process.
    """
    workspace = workspace or os.environ.get("IWE_WORKSPACE") or (extra_info or {}).get("workspace")
    if not workspace:
        raise RefusedError("name the workspace in `workspace`, IWE_WORKSPACE or `extra_info`")
    key = workspace if isinstance(workspace, Workspace) else os.fspath(workspace)
    [reward] = _kept(key, all_or_nothing, today)(None, [solution_str], [ground_truth])
    if reward is None:
        raise RefusedError("the judge gave no answer, and verl has no value for that")
    return reward


def prompt_dataset(
    workspace: Workspace | PathLike,
    format: Literal["trl", "trl-chat", "verl"] = "trl-chat",
    *,
    tasks: Iterable[str] | None = None,
    today: Day = None,
) -> list[dict[str, Any]]:
    """A row for each task, ready for `datasets.Dataset.from_list`.

    A prompt holds all that the task needs, and no findings. `trl` gives it as plain text, for a
    model without a chat template.
    """
    if format not in ("trl", "trl-chat", "verl"):
        raise ValueError(f"{format!r} is no format of prompts; they are trl, trl-chat and verl")
    workspace = loaded(workspace)
    scorer = _native.Scorer(workspace._native, as_day(today), False)

    def row(index: int, task: str) -> dict[str, Any]:
        text = scorer.prompt(task)
        prompt = text if format == "trl" else [{"role": "user", "content": text}]
        if format != "verl":
            return {"prompt": prompt, "task_id": task}
        return {
            "data_source": "iwe",
            "prompt": prompt,
            "reward_model": {"style": "rule", "ground_truth": task},
            "extra_info": {"index": index, "workspace": os.fspath(workspace.folder or "")},
        }

    wanted = scorer.task_ids() if tasks is None else names(tasks)
    return [row(index, task) for index, task in enumerate(wanted)]


@functools.lru_cache(maxsize=8)
def _kept(workspace: Workspace | str, all_or_nothing: bool, today: Day) -> RewardFunction:
    return reward_function(workspace, all_or_nothing=all_or_nothing, today=today)


def _text_of(completion: object) -> str:
    """In a conversation only the model's last message counts, so a tool cannot answer for it."""
    if isinstance(completion, str):
        return completion
    try:
        for message in reversed(completion):  # type: ignore[call-overload]
            if message.get("role", "assistant") == "assistant":
                content = message.get("content")
                if content is None or isinstance(content, str):
                    return content or ""
                return "".join(part["text"] for part in content if part.get("type") == "text")
    except (AttributeError, KeyError, TypeError) as error:
        kind = type(completion).__name__
        raise TypeError(
            f"a completion is text or a list of messages, and this {kind} is not"
        ) from error
    return ""
