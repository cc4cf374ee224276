import numpy as np
import pytest
from scipy.stats import chi2_contingency

from benchmarks.monitoring import alerts_on, traffic, watching
from judgekit.agreement.change import Series


def simulated(**how):
    return traffic(np.random.default_rng(1), **{"days": 20} | how)


def said(frame):
    return {(each.metric, each.category, each.recovered) for each in alerts_on(frame) if each.metric != "recovery"}


@pytest.mark.parametrize("how", [{}, {"a_day": 20}, {"sessions": 25}, {"a_day": 5000, "wobble": 0.03}])
def test_a_steady_agent_raises_no_alert(how):
    assert alerts_on(simulated(**how)) == []


def test_harder_requests_are_reported_and_are_no_alert():
    frame = simulated(mix=True, onset=10)
    assert frame["success"][frame["window"] >= 10].mean() < frame["success"][frame["window"] < 10].mean() - 0.08
    watcher = watching(frame)
    assert watcher.alerts() == []
    assert [(each.metric, each.since) for each in watcher.changes_of_mix()] == [
        ("share of search", "10"),
        ("share of travel", "10"),
    ]


def test_a_fall_in_one_category_is_an_alert_for_as_long_as_it_lasts():
    assert said(simulated(onset=17, fall=0.2)) == {("success", "refunds", None)}
    [alert] = (each for each in alerts_on(simulated(days=80, onset=10, fall=0.2)) if each.metric == "success")
    assert (alert.before, alert.after, alert.recovered) == (
        pytest.approx(0.9, abs=0.03),
        pytest.approx(0.7, abs=0.03),
        None,
    )


def test_a_fall_that_easier_requests_hide_is_still_an_alert():
    frame = simulated(onset=17, fall=0.25)
    frame = frame[(frame["window"] < 17) | (frame["category"] != "travel")]
    assert frame["success"][frame["window"] >= 17].mean() > 0.82
    assert said(frame) == {("success", "refunds", None)}


def test_more_steps_at_flat_success_are_an_alert_also_where_a_few_runs_loop():
    assert ("steps", "refunds", None) in said(simulated(onset=17, more_steps=1.4))
    frame = simulated()
    frame.loc[(frame["window"] >= 17) & (frame.index % 23 == 0), "steps"] = 60
    assert {metric for metric, *_ in said(frame)} == {"steps"}


def test_an_alert_ends_with_the_fault_and_comes_again_with_it():
    frame = simulated(days=30)
    frame.loc[(frame["category"] == "refunds") & frame["window"].isin([8, 9, 10, 29]), "success"] = 0
    assert said(frame) == {("success", "refunds", "11"), ("success", "refunds", None)}


def test_earlier_outages_neither_hide_a_decline_nor_lower_its_standard():
    frame = simulated(days=30, onset=27, fall=0.25)
    frame.loc[frame["window"].isin([5, 12, 20]), "success"] = 0
    [alert] = (each for each in alerts_on(frame) if each.metric == "success" and not each.recovered)
    assert (alert.category, alert.since, alert.before) == ("refunds", "27", pytest.approx(0.9, abs=0.02))


def test_an_agent_that_is_down_every_other_day_is_not_steady():
    frame = simulated()
    frame.loc[frame["window"] % 2 == 1, "success"] = 0
    watcher = watching(frame)
    assert "success" in {each.metric for each in watcher.suspicions()}


def test_an_alert_is_dated_from_the_day_that_the_fall_began():
    frame = traffic(np.random.default_rng(0), days=14, onset=11, fall=0.2)
    assert [(each.since, each.seen) for each in alerts_on(frame)] == [("11", "12")]


def test_a_slow_slide_is_caught():
    frame = simulated(days=60)
    frame.loc[np.random.default_rng(0).random(len(frame)) < frame["window"] / 400, "success"] = 0
    assert any(metric == "success" and not recovered for metric, _, recovered in said(frame))


def test_on_two_values_the_statistic_is_the_g_test():
    counts = np.array([[970, 30], [88, 12]])
    window, value = (np.repeat(each, counts.ravel()) for each in ([0, 0, 1, 1], [0.0, 1, 0, 1]))
    series = Series(window, window * 0, value, np.ones(len(value)), 2)
    expected = chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic ** 0.5
    assert (series.z((0, 1), (1, 2)), series.z((1, 2), (0, 1))) == pytest.approx((expected, -expected), abs=0.01)
