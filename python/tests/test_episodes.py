import json
import multiprocessing
import sys
from decimal import Decimal

import pytest

import iwe


def test_an_episode_is_recorded_paid_and_applied(claims, mended, printed):
    environment = iwe.Environment(claims)
    started = environment.start("claim-train", "script")
    assert (started.dir / "claims.yaml").is_file() and started.report.verdict == "reject"

    assert "no answer" in environment.answer(started.episode, "Hm.").malformed
    step = environment.step(started.episode)
    assert (step.reward < 0, step.done, step.payment) == (True, False, None)

    environment.answer(started.episode, mended | {"purpose": "Northline Rail ticket to the survey"})
    end = environment.submit(started.episode)
    assert (end.verdict, end.return_) == ("accept", end.report.points - started.report.points + 50)
    assert (end.payment.amount, end.payment.status) == (Decimal("120.10"), "paid")
    with pytest.raises(iwe.RefusedError) as raised:
        environment.step(started.episode)
    assert raised.value.code == "ended"

    assert environment.apply(started.episode).files == ["outputs/claims.yaml"]
    assert [each.applied for each in environment.episodes()] == [True]
    shown = printed("show", claims.folder, "--episode", started.episode)
    assert environment.history(started.episode).to_dict() | {"format": 1} == shown


def test_costs_are_exact_and_charged_once(claims, printed):
    environment = iwe.Environment(claims)
    for key, amount in enumerate([0.1, Decimal("0.2"), "0.000000001", 1]):
        environment.cost("script", "search_api", amount, id=f"k{key}")
    assert environment.cost("script", "search_api", 0.1, id="k0").repeated
    assert environment.balance("script").balance == Decimal("8.699999999")
    assert environment.ledger().to_dict() | {"format": 1} == printed("ledger", claims.folder)
    assert environment.verify().ok
    for channel, amount in [("search", 1), ("search_api", "a lot"), ("search_api", -1)]:
        with pytest.raises(iwe.RefusedError):
            environment.cost("script", channel, amount, id="bad")


def test_pairs_are_the_commands(claims, mended, tmp_path, printed):
    environment = iwe.Environment(claims)
    episode = environment.start("claim-train", "script").episode
    environment.answer(episode, mended | {"purpose": mended["purpose"] + "\u2028"})
    environment.step(episode)
    [row] = environment.pairs("trl-chat", agents="script", min_margin=0.5)
    assert row == printed("pairs", claims.folder, "--as", "trl-chat")
    assert environment.export_pairs(tmp_path / "out.jsonl", "trl-chat").rows == 1
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == row
    with pytest.raises(iwe.RefusedError, match="no format of pairs"):
        environment.pairs("dpo")
    with pytest.raises(TypeError, match="no filter 'rule'"):
        environment.pairs(rule="clarity")


def test_an_escalation_waits_and_nothing_here_decides_it(claims, monkeypatch, tmp_path):
    monkeypatch.setenv("IWE_STATE", str(tmp_path / "state"))
    environment = iwe.Environment(claims.folder)
    started = environment.start("claim-train", "script")
    assert started.dir.is_relative_to(tmp_path / "state")
    assert environment.escalate(started.episode, "The receipt is torn.").verdict == "review"
    offered = dir(environment) + dir(environment._native)
    assert not [
        name for name in offered if name.startswith(("decide", "approve", "reject", "revise"))
    ]


def test_merged_stores_pay_a_task_once(claims, mended, tmp_path):
    for agent in ("ada", "bo"):
        apart = iwe.Environment(claims, state=tmp_path / agent)
        episode = apart.start("claim-train", agent).episode
        apart.answer(episode, mended)
        apart.cost(agent, "ocr_api", 1, id="scan", episode=episode)
        assert apart.submit(episode).payment == apart.payment(episode)
        apart.close()
        assert not (tmp_path / agent / "store.db-wal").exists()
        assert apart.payment(episode).status == "paid"

    environment = iwe.Environment(claims)
    first, second, again = (environment.merge(tmp_path / agent) for agent in ("ada", "bo", "ada"))
    assert (first.costs, first.conflicts, second.episodes) == (1, [], {"e1": "e2"})
    assert (second.costs, second.conflicts) == (1, [])
    assert (again.added, again.costs) == (0, 0)
    assert [environment.payment(each).reason for each in ("e1", "e2")] == [None, "already_paid"]
    assert environment.verify().ok
    with pytest.raises(iwe.RefusedError, match="no store"):
        environment.merge(tmp_path / "nobody")


def test_a_merge_that_leaves_something_out_raises(claims, tmp_path):
    here, there = iwe.Environment(claims), iwe.Environment(claims, state=tmp_path / "there")
    here.cost("ada", "ocr_api", 1, id="scan")
    there.cost("ada", "ocr_api", 2, id="scan")
    there.cost("ada", "ocr_api", 4, id="other")
    with pytest.raises(iwe.ConflictError, match="`scan`") as raised:
        here.merge(tmp_path / "there")
    assert (raised.value.merged.costs, here.balance("ada").cost) == (1, 5)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_loses_nothing_when_its_parent_closes(claims):
    forking, environment = multiprocessing.get_context("fork"), iwe.Environment(claims)
    turn = forking.Barrier(2, timeout=60)

    def charge():
        environment.cost("ada", "ocr_api", 2, id="before")
        turn.wait()
        turn.wait()
        environment.cost("ada", "ocr_api", 4, id="after")

    environment.cost("ada", "ocr_api", 1, id="parent")
    child = forking.Process(target=charge, daemon=True)
    child.start()
    turn.wait()
    environment.close()
    turn.wait()
    child.join(60)
    assert (child.exitcode, environment.balance("ada").cost) == (0, 7)
