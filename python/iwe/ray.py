"""Rewards and episodes on a Ray cluster, whose workers need share no disk with the driver."""

from __future__ import annotations

import os
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from traceback import format_exc
from typing import TYPE_CHECKING, Any, NamedTuple

try:
    import ray
except ModuleNotFoundError as error:
    raise ImportError("iwe.ray needs Ray: pip install 'iwe-engine[ray]'") from error

from iwe import _apart
from iwe.environment import Environment
from iwe.errors import RefusedError
from iwe.results import Episode, Payment, Started
from iwe.reward import reward_function
from iwe.workspace import Day, PathLike, Workspace, known_tasks

if TYPE_CHECKING:
    import pyarrow

Work = Callable[[Environment, Started], object]


@dataclass(frozen=True)
class Outcome:
    """One task's episode and payment, as the driver's store has them.

    `value` is what the agent's function returned, and `error` is why it did not. If no episode was
    opened, or every attempt's worker died, there is no episode and no payment.
    """

    task: str
    episode: Episode | None
    payment: Payment | None
    value: object
    error: str | None


def score(
    dataset: ray.data.Dataset,
    workspace: Workspace | PathLike,
    *,
    completion: str = "completion",
    task_id: str = "task_id",
    reward: str = "reward",
    all_or_nothing: bool = False,
    today: Day = None,
    **options: object,
) -> ray.data.Dataset:
    """Adds a column with the rewards of `iwe.reward_function`. A judge's outage gives null.

    `completion`, `task_id` and `reward` name the columns, and `options` go to `map_batches`.
    """
    # A dataset is lazy, and must not follow later changes to the files or the date.
    packed = pickle.dumps(reward_function(workspace, all_or_nothing=all_or_nothing, today=today))
    settings: dict[str, Any] = {"batch_size": 1024, **options}
    arguments = (packed, _judge(), completion, task_id, reward)
    return dataset.map_batches(
        _Scoring, fn_constructor_args=arguments, batch_format="pyarrow", **settings
    )


def run_episodes(
    environment: Environment,
    work: Work,
    agent: str,
    tasks: Iterable[str] | None = None,
    *,
    max_pending: int = 256,
    **options: object,
) -> list[Outcome]:
    """Runs an episode of each task on the cluster, and merges them into `environment` in order.

    `work(environment, started)` is the agent. It gets a store of its own, and an episode that it
    leaves open is submitted. `options` go to Ray's tasks, as `num_cpus` or `max_retries`.
    """
    if max_pending < 1:
        raise ValueError("`max_pending` is at least 1")
    folder = environment.workspace.folder
    workspace = Workspace(folder) if folder else environment.workspace
    wanted = known_tasks(workspace, tasks)
    job = ray.put(_Job(workspace, work, agent, environment.today or date.today(), _judge()))
    remote = ray.remote(_attempt).options(**options)

    priced = {each.id for each in workspace.tasks() if (each.value, each.hours) != (None, None)}

    def launch(task: str) -> ray.ObjectRef[_Attempt]:
        return remote.remote(job, task, task in priced and _is_bankrupt(environment, agent))

    attempts = _in_order(map(launch, wanted), max_pending)
    with closing(attempts):
        merged = [(_merge(environment, each), each.value, each.error) for each in attempts]

    # Only now is each payment known: a later episode that is paid voids an earlier one's hold.
    episodes = {each.episode: each for each in environment.episodes()}
    return [
        Outcome(task, episodes[id], environment.payment(id), value, error)
        if id
        else Outcome(task, None, None, value, error)
        for task, (id, value, error) in zip(wanted, merged, strict=True)
    ]


class _Scoring:
    """Each actor has one, so it loads the workspace once."""

    def __init__(self, packed: bytes, judge: str, *columns: str) -> None:
        self.rewards, self.judge, self.columns = pickle.loads(packed), judge, columns

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        import pyarrow

        _check_judge(self.judge)
        completion, task_id, reward = self.columns
        rewards = self.rewards(None, batch[completion].to_pylist(), batch[task_id].to_pylist())
        batch = batch.select([name for name in batch.column_names if name != reward])
        return batch.append_column(reward, pyarrow.array(rewards, pyarrow.float64()))


class _Job(NamedTuple):
    workspace: Workspace
    work: Work
    agent: str
    today: Day
    judge: str


class _Attempt(NamedTuple):
    store: dict[str, bytes]
    episode: str | None
    value: object
    error: str | None
    costs: list[_apart.Cost] = []
    mark: str = ""


def _attempt(job: _Job, task: str, is_bankrupt: bool) -> _Attempt:
    """Nothing leaves the worker until this returns, so Ray may run it any number of times."""
    _check_judge(job.judge)
    if is_bankrupt:
        return _Attempt(
            {}, None, None, f"`{job.agent}` is bankrupt, and cannot start a priced task"
        )
    episode = value = error = None
    with tempfile.TemporaryDirectory(prefix="iwe-") as state:
        environment = _apart.Apart(job.workspace, state=state, today=job.today)
        try:
            started = environment.start(task, job.agent)
            episode = started.episode
            value = job.work(environment, started)
            if environment.episodes()[0].state == "open":
                environment.submit(episode)
        except Exception:
            # Its steps and costs so far are real, and go back with the store.
            error = format_exc()
        environment.close()
        # The log is left only if the agent still holds a connection of its own.
        files = [Path(state, name) for name in ("store.db", "store.db-wal")]
        store = {file.name: file.read_bytes() for file in files if file.exists()}
    return _Attempt(store, episode, value, error, environment.costs, environment.mark)


def _in_order(calls: Iterator[ray.ObjectRef[_Attempt]], most: int) -> Generator[_Attempt]:
    """With at most so many calls made ahead, since each result holds a store."""
    pending = deque(islice(calls, most))
    try:
        while pending:
            try:
                attempt = ray.get(pending[0])
            except ray.exceptions.RayError as error:
                if isinstance(getattr(error, "cause", None), RefusedError):
                    raise
                attempt = _Attempt({}, None, None, str(error))
            pending.popleft()
            yield attempt
            pending.extend(islice(calls, 1))
    finally:
        for call in pending:
            ray.cancel(call)


def _merge(environment: Environment, attempt: _Attempt) -> str | None:
    """Gives the episode's id at the driver."""
    if attempt.episode is None:
        return None
    with tempfile.TemporaryDirectory(prefix="iwe-") as state:
        for name, content in attempt.store.items():
            Path(state, name).write_bytes(content)
        merged = _apart.merge(environment, state, attempt.costs, attempt.mark)
    return merged.episodes[attempt.episode]


def _is_bankrupt(environment: Environment, agent: str) -> bool:
    try:
        return environment.balance(agent).status == "bankrupt"
    except RefusedError:
        # It has no account yet.
        return False


def _judge() -> str:
    return os.environ.get("IWE_JUDGE_MODEL", "")


def _check_judge(drivers: str) -> None:
    """A worker with another judge, or none, would give other rewards without a word."""
    if _judge() != drivers:
        raise RefusedError(
            f"IWE_JUDGE_MODEL is `{drivers}` at the driver, but `{_judge()}` on a worker"
        )
