"""A worker's own store, whose costs must all reach the driver's books."""

from __future__ import annotations

import os
import re
from functools import cached_property

from iwe.environment import Channel, Environment, _Spent
from iwe.errors import ConflictError, RefusedError
from iwe.results import Charged, Merged
from iwe.workspace import PathLike

Cost = tuple[str, str, Channel, str | None, _Spent]

# Every worker's episode has this name. Among letters and digits it is a part of some other id.
_EPISODE = re.compile(r"(?<![0-9A-Za-z])e1(?![0-9A-Za-z])")


class Apart(Environment):
    @cached_property
    def mark(self) -> str:
        return os.urandom(6).hex()

    @cached_property
    def costs(self) -> list[Cost]:
        return []

    def _charge(
        self, id: str, agent: str, channel: Channel, episode: str | None, spent: _Spent
    ) -> Charged:
        # A merge would take two workers' `e1-scan` for one cost.
        key = f"{id}@{self.mark}" if _EPISODE.search(id) else id
        charged = super()._charge(key, agent, channel, episode, spent)
        if not charged.repeated:
            self.costs.append((key, agent, channel, episode, spent))
        return charged


def merge(driver: Environment, state: PathLike, costs: list[Cost], mark: str) -> Merged:
    """A cost whose id is another cost's at the driver is booked with the worker's mark."""
    try:
        return driver.merge(state)
    except ConflictError as conflict:
        merged, marked = conflict.merged, 0
        for id, agent, channel, theirs, spent in costs:
            episode = merged.episodes[theirs] if theirs else None
            try:
                driver._charge(id, agent, channel, episode, spent)
            except RefusedError as refusal:
                if refusal.code != "key_taken":
                    raise
                driver._charge(f"{id}@{mark}", agent, channel, episode, spent)
                marked += 1
        if marked < len(merged.conflicts):
            raise
        return merged
