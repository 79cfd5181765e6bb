import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn import metrics

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.metrics import baseline, errors, log_losses, rare_classes
from uqcore.evaluation.validation.repeated_holdout import Split
from uqcore.evaluation.validation.scheme import Scheme
from uqcore.results import Assessment

LINEAR = uq.make_model("linear")


def uneven(labels, shares, rows=600, **options):
    rng = np.random.default_rng(0)
    codes = rng.choice(len(labels), rows, p=shares)
    X = rng.normal(size=(rows, 2)) + 1.5 * codes[:, None]
    return ev.out_of_fold(LINEAR, X, np.array(labels)[codes], **options)


@pytest.fixture(scope="module")
def failures():
    return uneven([0, 1], [0.93, 0.07])


def figures(sentence):
    return [int(text.replace(",", "")) for text in re.findall(r"\d[\d,]*", sentence)]


def forward(template, y, prediction, periods=5):
    """A regression's result with these predictions, in periods of equal length."""
    ones, guess = np.ones(len(y)), baseline(np.array([-1.0, 1.0]), 0, len(y))
    seen = Assessment(ones, ones, 0 * ones, prediction)
    each = tuple(
        Split(rows, y[rows], seen.take(rows), errors(seen, y)[rows], None, rows)
        for rows in np.array_split(np.arange(len(y)), periods)
    )
    return replace(
        template,
        task="regression",
        classes=(),
        assessment=seen,
        y=y,
        baseline_errors=errors(guess, y),
        baseline_log_losses=log_losses(guess, y),
        clusters=np.arange(len(y)),
        each=each,
        scheme=Scheme(time="day"),
    )


def test_which_classes_are_rare():
    assert rare_classes([4838, 162]).tolist() == [1]
    for even in ([], [0, 9], [500, 400], [7, 3], np.random.default_rng(0).poisson(10, 100)):
        assert not len(rare_classes(even))


def test_figures_by_class_agree_with_scikit_learn_even_for_a_class_without_rows():
    held = uneven(list("abc"), [0.8, 0.15, 0.05], classes=list("abcd"))
    found, labels = ev.quality(held), range(4)
    predicted = held.assessment.mean.argmax(axis=1)
    assert (found.confusion == metrics.confusion_matrix(held.y, predicted, labels=labels)).all(
        axis=None
    )
    precision, recall, _, rows = metrics.precision_recall_fscore_support(
        held.y, predicted, labels=labels, average=None, zero_division=np.nan
    )
    (_, alarms), (missed, caught) = metrics.multilabel_confusion_matrix(
        held.y, predicted, labels=labels
    ).transpose(1, 2, 0)
    np.testing.assert_allclose(found.by_class.T, [rows, caught, missed, alarms, recall, precision])
    assert found.rare == ("c", "b")
    assert figures(found.headline) == [
        *(caught[1:].sum(), rows[1:].sum(), 2, missed[1:].sum(), alarms[1:].sum())
    ]
    assert f"worst on '{'abc'[np.nanargmin(recall)]}'" in found.sentence


def test_uneven_classes_lead_with_what_is_missed(failures):
    found = ev.quality(failures, "failed")
    _, alarms, missed, caught = metrics.confusion_matrix(
        failures.y, failures.assessment.mean.argmax(axis=1)
    ).ravel()
    assert figures(found.headline) == [caught, caught + missed, 1, missed, alarms]
    assert "where 'failed' is 1" in found.headline and "ccuracy" not in found.headline
    assert found.sentence.startswith(found.headline)


@pytest.mark.parametrize(
    ("classes", "named"),
    [
        ((False, True), "where 'state' is True"),
        (("no", "yes"), "where 'state' is 'yes'"),
        (("fine", "broken"), "of class 'broken'"),
        (("fine", "broken " * 30), "of class 'broken broken bro...'"),
    ],
)
def test_a_label_that_says_nothing_comes_with_its_target(failures, classes, named):
    headline = ev.quality(replace(failures, classes=classes), "state").headline
    assert named in headline and len(headline) < 130


def test_the_random_split_is_quoted_after_the_cautious_figure(failures):
    y = np.random.default_rng(0).normal(size=500)
    rosy = replace(forward(failures, y, y + 0.25), scheme=Scheme())
    held = replace(forward(failures, y, y + 2), scheme=Scheme(group="patient"), shuffled=rosy)
    found = ev.quality(held)
    assert (found.score, found.shuffled.score) == pytest.approx((2, 0.25))
    assert found.headline.startswith(f"On {held.scheme.rows}, RMSE is 2.00")
    assert f"On {held.scheme.shuffled_rows}, it is 0.25." in found.headline


@pytest.mark.parametrize(("size", "said"), [(0.3, "overstates"), (1, None), (3, "surer")])
def test_intervals_that_are_too_wide_or_too_narrow_are_said_to_be(failures, size, said):
    y = np.random.default_rng(0).normal(size=500)
    sentence = ev.quality(forward(failures, size * y, 0 * y)).sentence
    assert [word for word in ("overstates", "surer") if word in sentence] == [said] * bool(said)


def test_periods_and_coverage_have_their_known_values(failures):
    y = np.zeros(100)
    found = ev.quality(forward(failures, y, np.repeat([1.0, 1.6, 1.7, 3.0], 25), periods=4))
    expected = {
        "rows": 25,
        "score": [1, 1.6, 1.7, 3],
        "baseline_score": 0,
        "coverage": [1, 1, 0, 0],
    }
    np.testing.assert_allclose(found.periods, pd.DataFrame(expected))
    assert found.coverage == 0.5 and "in 0 of 4 periods" in found.sentence
    assert "90% intervals hold only 50%" in found.sentence


def test_a_gain_in_each_of_few_periods_is_neither_proof_nor_dismissed(failures):
    y = np.ones(90)
    found = ev.quality(forward(failures, y, np.repeat([0.01, 0.02, 0.9], 30), periods=3))
    assert not found.learned and "in 3 of 3 periods, but so few" in found.sentence


def test_slow_drift_is_not_mistaken_for_learning(failures):
    """The prediction is a series unrelated to the target, and no better than 0 on average."""
    rng = np.random.default_rng(0)

    def drift():
        return lfilter([np.sqrt(1 - 0.98**2)], [1, -0.98], rng.normal(size=1300))[300:]

    results = [forward(failures, drift(), 0.05 * drift()) for _ in range(100)]
    assert sum(ev.quality(held).learned for held in results) <= 7
    assert sum(ev.quality(replace(held, scheme=Scheme())).learned for held in results) > 20
    signals = [drift() for _ in range(30)]
    real = [forward(failures, signal + 0.5 * drift(), signal) for signal in signals]
    assert sum(ev.quality(held).learned for held in real) >= 24
