"""The costs of Ray's workers, without a cluster."""

import iwe
from iwe import _apart


def test_only_ids_that_would_meet_are_marked_and_no_cost_is_lost(claims, tmp_path):
    driver, request = iwe.Environment(claims), "req-3fe1a"
    for worker in (1, 2):
        state = tmp_path / f"worker-{worker}"
        apart = _apart.Apart(claims, state=state)
        episode = apart.start("claim-train", "script").episode
        for _ in range(2):
            assert apart.cost("script", "ocr_api", 1, id=request).id == request
            apart.cost("script", "search_api", 2, id=f"{episode}-scan")
            apart.cost("script", "other_api", 4, id="scan", episode=episode)
        apart.close()
        _apart.merge(driver, state, apart.costs, apart.mark)
    assert driver.cost("script", "ocr_api", 1, id=request).repeated
    assert driver.cost("script", "other_api", 4, id="scan", episode="e1").repeated
    assert driver.balance("script").cost == 1 + 2 * 2 + 2 * 4
    assert driver.verify().ok
