"""`iwe.ray` on two local nodes, against one process. The agents are scripts."""

import json
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import iwe

if not os.environ.get("IWE_TEST_RAY"):
    pytest.skip("scripts/test-ray runs these", allow_module_level=True)

# Ray reads these as it is imported. The first keeps every node on loopback.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}

import ray  # noqa: E402
from ray.cluster_utils import Cluster  # noqa: E402

# Ray leaves files open, and warns of its own future.
pytestmark = pytest.mark.filterwarnings("ignore")

DAY = "2026-06-30"
TASKS = ["file-0007", "review-0002", "file-0007", "file-0003"]


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as scratch:
        for name in ("HOME", "RAY_TMPDIR", "TMPDIR"):
            patch.setenv(name, scratch)
        patch.delenv("IWE_JUDGE_MODEL", raising=False)
        # With usage statistics and the dashboard off, this process still calls out to ask which
        # cloud it is in. Tasks and datasets do without it.
        patch.setattr(
            "ray._private.node.Node.start_api_server",
            lambda node, **_: setattr(node, "_webui_url", ""),
        )
        ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
        cluster = Cluster()
        try:
            cluster.add_node(include_dashboard=False, no_monitor=True)
            cluster.far = cluster.add_node()
            ray.init(address=cluster.address)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture
def records(ict):
    return json.loads((ict.folder / "outputs/projects.json").read_bytes())


@pytest.fixture
def homeless(ict, tmp_path):
    """ict-review, from a folder that is gone."""
    folder = shutil.copytree(ict.folder, tmp_path / "ict", ignore=shutil.ignore_patterns(".iwe"))
    packed = pickle.dumps(iwe.Workspace(folder))
    shutil.rmtree(folder)
    return pickle.loads(packed)


def work(records, halfway, environment, started):
    """Takes a step and pays for it, and then gives the right answer."""
    task = environment.episodes()[-1].task
    environment.step(started.episode)
    environment.cost("script", "ocr_api", "0.25", id=os.urandom(8).hex(), episode=started.episode)
    halfway(task)
    environment.answer(started.episode, records[int(task[-4:]) - 1])
    return environment.skills_prompt(started.episode) + environment.prompt(started.episode)


def recorded(environment):
    """All but the times."""
    histories = [environment.history(each.episode).to_dict() for each in environment.episodes()]
    for history in histories:
        history["history"] = [step | {"at": None} for step in history["history"]]
    books = environment.balance("script").to_dict() | {"pay_per_hour": None}
    skills = [(each.id, each.status, each.record) for each in environment.skills().versions]
    return histories, books, skills, environment.pairs(), environment.verify().ok


@pytest.fixture
def same_as_one_process(ict, homeless, records, tmp_path):
    def check(halfway):
        alone, expected = iwe.Environment(ict, state=tmp_path / "alone", today=DAY), []
        for task in TASKS:
            started = alone.start(task, "script")
            value = work(records, lambda task: None, alone, started)
            expected.append((task, started.episode, alone.submit(started.episode).payment, value))

        driver = iwe.Environment(homeless, state=tmp_path / "driver", today=DAY)
        outcomes = iwe.ray.run_episodes(driver, partial(work, records, halfway), "script", TASKS)
        assert [each.error for each in outcomes] == [None] * len(TASKS)
        assert [(o.task, o.episode.episode, o.payment, o.value) for o in outcomes] == expected
        assert (outcomes[0].payment.status, outcomes[2].payment.reason) == ("paid", "already_paid")
        assert recorded(driver) == recorded(alone) and driver.verify().ok

    return check


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_dataset_is_scored_as_in_one_process(cluster, ict, records, tmp_path):
    answers = [json.dumps(records[6]), json.dumps(records[6] | {"budget": 1}), "I give up."] * 4
    rows = [
        {"n": n, "task_id": "file-0007", "completion": [{"role": "assistant", "content": answer}]}
        for n, answer in enumerate(answers)
    ]
    folder = shutil.copytree(ict.folder, tmp_path / "ict")
    scored = iwe.ray.score(ray.data.from_items(rows, override_num_blocks=2), folder, batch_size=4)
    shutil.rmtree(folder)
    rewards = [row["reward"] for row in sorted(scored.take_all(), key=lambda row: row["n"])]
    assert rewards == iwe.reward_function(ict)(None, answers, ["file-0007"] * len(answers))
    assert rewards[0] > rewards[1] >= rewards[2] == 0


def test_an_outage_stays_null(cluster, judged, judge, mended):
    answers = [mended, mended | {"purpose": mended["purpose"] + ", blackout"}]
    rows = [{"task_id": "claim-train", "completion": json.dumps(each)} for each in answers]
    settings = {name: os.environ[name] for name in ("IWE_JUDGE_MODEL", "IWE_JUDGE_URL")}
    dataset = ray.data.from_items(rows, override_num_blocks=1)
    scored = iwe.ray.score(dataset, judged, runtime_env={"env_vars": settings})
    assert [row["reward"] for row in scored.take_all()] == [1, None]
    with pytest.raises(iwe.RefusedError, match="`fake` at the driver, but `` on a worker"):
        iwe.ray.run_episodes(iwe.Environment(judged), lambda *_: None, "script")


def test_a_killed_worker_leaves_no_half_episode(cluster, same_as_one_process, tmp_path):
    def die_once(task):
        if task == "review-0002" and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    same_as_one_process(die_once)
    assert (tmp_path / "killed").exists()


def test_a_failure_costs_only_its_own_task(cluster, homeless, records, tmp_path):
    def fail(task):
        if task == "file-0007":
            raise TimeoutError("the model is away")
        if task == "review-0002":
            os.kill(os.getpid(), signal.SIGKILL)

    driver = iwe.Environment(homeless, state=tmp_path / "driver")
    run = partial(iwe.ray.run_episodes, driver, partial(work, records, fail), "script")
    died, raised, done = run(TASKS[1:], max_retries=0, max_pending=2)
    assert (died.episode, died.payment) == (None, None) and "died" in died.error
    assert (raised.episode.state, raised.episode.steps) == ("open", 1) and "away" in raised.error
    assert (done.payment.status, driver.balance("script").cost) == ("held", 0.5)
    driver.answer(raised.episode.episode, records[6])
    assert driver.submit(raised.episode.episode).payment.status == "paid"
    with pytest.raises(iwe.RefusedError, match="no task `file-7`"):
        run("file-7")


def test_the_drivers_books_get_every_cost_and_stop_a_bankrupt(cluster, claims, mended):
    def mend(environment, started):
        for _ in range(2):
            environment.cost("script", "ocr_api", 70, id=f"{started.episode}-scan")
        environment.answer(started.episode, mended)
        return environment.submit(started.episode).payment.status

    driver, tasks = iwe.Environment(claims), ["claim-train"] * 3
    first, second, third = iwe.ray.run_episodes(driver, mend, "script", tasks, max_pending=1)
    assert (first.value, second.value, first.payment.status) == ("paid", "paid", "paid")
    assert second.payment.reason == "already_paid" and driver.verify().ok
    assert driver.balance("script").cost == 140
    assert third.episode is None and "bankrupt" in third.error


def test_a_lost_nodes_episodes_are_done_again(cluster, same_as_one_process, tmp_path):
    far = cluster.far.node_id

    def stall_if_far(task):
        if ray.get_runtime_context().get_node_id() == far:
            (tmp_path / "reached").touch()
            wait_for(tmp_path / "never")
        wait_for(tmp_path / "reached")

    with ThreadPoolExecutor() as threads:
        checked = threads.submit(same_as_one_process, stall_if_far)
        wait_for(tmp_path / "reached")
        cluster.remove_node(cluster.far, allow_graceful=False)
        checked.result()
