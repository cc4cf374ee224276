"""Every coefficient is held to krippendorff, scikit-learn, scipy or a published example."""

import warnings

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn import metrics

from judgekit import agreement

LEVELS = [1, 2, 3, 4, 5]
FEW = {"draws": 20}

# Subsets of the scale reach the degenerate cases: one class, unused levels, a constant rater.
scales = st.lists(st.sampled_from(LEVELS), min_size=1, max_size=5, unique=True).map(st.sampled_from)
two_raters = scales.flatmap(lambda value: st.lists(st.tuples(value, value), min_size=1, max_size=30))
scores = st.integers(-5000, 5000).map(lambda n: n / 100)


def matrices(value):
    row = st.integers(2, 5).map(lambda raters: st.lists(value | st.just(np.nan), min_size=raters, max_size=raters))
    return row.flatmap(lambda one: st.lists(one, min_size=1, max_size=25)).map(lambda rows: np.array(rows, float))


def reference(function, *args, **kwargs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return float(function(*args, **kwargs))
        except ValueError:
            return np.nan


def assert_same(figure, expected):
    if np.isnan(expected):
        assert figure.value is None
        assert figure.reason
    else:
        assert figure.value == pytest.approx(expected, abs=1e-9)
        assert figure.low <= figure.value <= figure.high <= 1 + 1e-9


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@given(pairs=two_raters, name_levels=st.booleans())
def test_kappa_matches_scikit_learn_on_the_whole_scale(weights, pairs, name_levels):
    a, b = zip(*pairs, strict=True)
    figure = agreement.cohen_kappa(a, b, weights=weights, levels=LEVELS if name_levels else None, **FEW)
    assert_same(figure, reference(metrics.cohen_kappa_score, a, b, weights=weights, labels=LEVELS))
    assert figure.n == len(pairs)


@given(pairs=two_raters, seed=st.integers(0, 99))
def test_kappa_with_inclusion_weights_matches_scikit_learn(pairs, seed):
    a, b = zip(*pairs, strict=True)
    weights = np.random.default_rng(seed).uniform(0.5, 9, len(a))
    expected = reference(metrics.cohen_kappa_score, a, b, sample_weight=weights) if len({*a, *b}) > 1 else np.nan
    assert_same(agreement.cohen_kappa(a, b, sample_weight=weights, **FEW), expected)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
@given(matrix=scales.flatmap(matrices) | matrices(scores), grouped=st.booleans())
def test_alpha_matches_krippendorff(level, matrix, grouped):
    groups = np.arange(len(matrix)) // 2 if grouped else None
    figure = agreement.krippendorff_alpha(matrix, level=level, groups=groups, **FEW)
    assert_same(figure, reference(krippendorff.alpha, matrix.T, level_of_measurement=level))
    assert figure.n == ((~np.isnan(matrix)).sum(1) >= 2).sum()


@pytest.mark.parametrize("level", ["ordinal", "interval"])
def test_alpha_matches_krippendorff_with_many_distinct_values(level):
    rng = np.random.default_rng(0)
    matrix = np.round(rng.normal(size=(150, 1)) + rng.normal(size=(150, 3)), 1) + 1e6
    expected = krippendorff.alpha(matrix.T, level_of_measurement=level)
    assert_same(agreement.krippendorff_alpha(matrix, level=level), expected)


@given(pairs=two_raters | st.lists(st.tuples(scores, scores), min_size=30, max_size=80))
def test_rank_correlation_matches_scipy(pairs):
    a, b = zip(*pairs, strict=True)
    assert_same(agreement.rank_correlation(a, b, **FEW), reference(lambda: spearmanr(a, b).statistic))


@given(pairs=two_raters)
def test_confusion_recall_precision_and_raw_agreement_match_scikit_learn(pairs):
    a, b = zip(*pairs, strict=True)
    table = agreement.confusion_table(a, b, levels=LEVELS, **FEW)
    assert table.counts.to_numpy().tolist() == metrics.confusion_matrix(a, b, labels=LEVELS).tolist()
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        a, b, labels=LEVELS, average=None, zero_division=np.nan
    )
    for index, level in enumerate(LEVELS):
        assert_same(table.classes[level].recall, recall[index])
        assert_same(table.classes[level].precision, precision[index])
    assert_same(agreement.raw_agreement(a, b, **FEW), metrics.accuracy_score(a, b))


@given(matrix=scales.flatmap(matrices))
def test_fleiss_kappa_is_alpha_without_its_small_sample_term(matrix):
    matrix = np.nan_to_num(matrix, nan=1)
    alpha = reference(krippendorff.alpha, matrix.T, level_of_measurement="nominal")
    assert_same(agreement.fleiss_kappa(matrix, **FEW), 1 - (1 - alpha) * matrix.size / (matrix.size - 1))


@given(matrix=scales.flatmap(matrices))
def test_ac1_matches_its_definition(matrix):
    counts = (matrix[:, :, None] == LEVELS).sum(1)
    counts = counts[counts.sum(1) >= 2]
    expected = np.nan
    if len(counts):
        raters = counts.sum(1)
        observed = ((counts * (counts - 1)).sum(1) / (raters * (raters - 1))).mean()
        prevalence = (counts / raters[:, None]).mean(0)
        chance = (prevalence * (1 - prevalence)).sum() / (len(LEVELS) - 1)
        expected = (observed - chance) / (1 - chance)
    assert_same(agreement.gwet_ac1(matrix, levels=LEVELS, **FEW), expected)


@pytest.mark.parametrize(("level", "weights"), [("nominal", None), ("ordinal", "quadratic")])
@given(matrix=scales.flatmap(matrices))
def test_each_against_the_rest_is_kappa_over_their_pairs(level, weights, matrix):
    figures = agreement.each_against_the_rest(matrix, level=level, **FEW)
    for rater, figure in figures.items():
        rows = [(row[rater], [v for v in np.delete(row, rater) if v == v]) for row in matrix if row[rater] > 0]
        pairs = [(int(own), int(other), 1 / len(others)) for own, others in rows for other in others]
        expected = np.nan
        if len({value for pair in pairs for value in pair[:2]}) > 1:
            a, b, share = zip(*pairs, strict=True)
            expected = metrics.cohen_kappa_score(a, b, weights=weights, labels=LEVELS, sample_weight=share)
        assert_same(figure, expected)


def test_fleiss_kappa_of_the_ten_subject_fourteen_rater_example():
    # The worked example in Wikipedia's "Fleiss' kappa".
    counts = "0 0 0 0 14,0 2 6 4 2,0 0 3 5 6,0 3 9 2 0,2 2 8 1 1,7 7 0 0 0,3 2 6 3 0,2 5 3 2 2,6 5 2 1 0,0 2 2 3 7"
    ratings = [np.repeat(LEVELS, [int(n) for n in row.split()]) for row in counts.split(",")]
    assert agreement.fleiss_kappa(np.array(ratings)).value == pytest.approx(0.210, abs=5e-4)


def test_ac1_and_kappa_of_gwets_high_agreement_example():
    # Gwet (2008), table 3: 94% raw agreement, yet a kappa under zero.
    pairs = np.array([("+", "+")] * 118 + [("+", "-")] * 5 + [("-", "+")] * 2)
    assert agreement.gwet_ac1(pairs).value == pytest.approx(0.9408, abs=5e-5)
    assert agreement.cohen_kappa(*pairs.T).value == pytest.approx(-0.0234, abs=5e-5)


@pytest.mark.parametrize(("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_alpha_of_krippendorffs_example_with_missing_values(level, published):
    # Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability".
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    ratings = {name: [None if v == "." else int(v) for v in row] for name, row in zip("ABCD", observers, strict=True)}
    assert agreement.krippendorff_alpha(ratings, level=level).value == pytest.approx(published, abs=5e-4)
