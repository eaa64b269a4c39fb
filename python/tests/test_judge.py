"""A judge through Python. It is a script behind a server on loopback."""

import json

import pytest

import iwe


def saying(claim, word):
    return claim | {"purpose": f"{claim['purpose']}, {word}"}


def test_steps_ask_the_judge_once_for_each_version(judged, judge, mended):
    environment = iwe.Environment(judged)
    episode = environment.start("claim-train", "script").episode

    def step(answer):
        environment.answer(episode, answer)
        return environment.step(episode)

    [question] = step(saying(mended, "blackout")).questions
    assert "503" in question.why
    judge.clear()
    assert not step(saying(mended, "mumble")).questions
    assert step(mended).reward > 0
    assert environment.submit(episode).payment.status == "paid"
    assert len(judge) == 2


def test_a_check_asks_only_when_told_to_and_keeps_the_answers(judged, judge, mended):
    assert (judged.check().verdict, judge) == ("review", [])
    report = judged.check(judge=True)
    assert (report.verdict, len(judge)) == ("accept", 3)
    assert judged.check() == judged.check(judge=True) == report and len(judge) == 3

    outputs = judged.folder / "outputs/claims.yaml"
    outputs.write_text(outputs.read_text().replace("site survey", "site survey, blackout"))
    with pytest.warns(UserWarning, match="stays unanswered.*503"):
        assert judged.check(judge=True).verdict == "review"


def test_an_outage_is_no_reward_at_all(judged, judge, mended, caplog):
    answers = [mended, saying(mended, "mumble"), saying(mended, "blackout"), {}]
    completions, reward = [json.dumps(each) for each in answers], iwe.reward_function(judged)
    yes, no, outage, malformed = reward(None, completions, ["claim-train"] * 4)
    assert (yes, outage, malformed) == (1, None, 0) and 0 < no < 1
    assert "has no reward" in caplog.text and "503" in caplog.text
    assert "503" in reward.score("claim-train", completions[2]).outage
    with pytest.raises(iwe.RefusedError, match="no answer"):
        iwe.compute_score("iwe", completions[2], "claim-train", workspace=judged)
