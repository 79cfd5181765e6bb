import numpy as np
import pytest
from sklearn.model_selection import GroupShuffleSplit, KFold, StratifiedKFold

import uqcore as uq
from uqcore import evaluation as ev
from uqcore.evaluation.validation.problem import make_problem
from uqcore.splitters import k_folds, random_state

pytestmark = pytest.mark.filterwarnings("error")

LINEAR = uq.make_model("linear")


@pytest.mark.parametrize(("world", "splitter"), [("three", StratifiedKFold), ("wave", KFold)])
def test_the_folds_are_scikit_learns_for_the_same_seed(world, splitter):
    data = uq.WORLDS[world].sample(53)
    model = uq.make_model("forest", data.task, n_members=2)
    ours = ev.out_of_fold.stream(model, data.X, data.y, seed=7)
    theirs = splitter(5, shuffle=True, random_state=7).split(data.X, data.y)
    done = []
    for (_, held), (_, test) in zip(ours, theirs, strict=True):
        done += test.tolist()
        assert np.flatnonzero(held.done).tolist() == sorted(done)


def test_the_holdouts_are_scikit_learns_with_duplicates_as_groups():
    data = uq.WORLDS["moons"].sample(40)
    groups = np.r_[0:40, 0:10, 0:5]
    X, y = data.X.iloc[groups], data.y.iloc[groups]
    theirs = GroupShuffleSplit(3, test_size=12, random_state=7).split(X, groups=groups)
    expected = [test.tolist() for _, test in theirs]
    splits = ev.repeated_splits(LINEAR, X, y, repeats=3, seed=7)
    assert [split.rows.tolist() for split in splits.each] == expected
    runs = ev.simulate_labelling(LINEAR, X, y, strategies=["random"], budget=1, runs=3, seed=7).runs
    assert [run.held_out.tolist() for run in runs] == expected


@pytest.mark.parametrize(
    "sizes", [(1, 1), (2, 2), (3, 3), (1, 4), (1, 1, 1, 1, 1, 1), (20, 1, 2, 0, 4), (2,) * 300]
)
@pytest.mark.parametrize("count", [2, 5])
def test_rare_classes_and_tiny_tables_are_partitioned_with_clusters_whole(sizes, count):
    classes = np.repeat(range(len(sizes)), sizes)
    clusters = np.r_[0 : len(classes), 0, 0, 1]
    for seed in range(10):
        folds = k_folds(clusters, count, random_state(seed), classes[clusters])
        assert len(folds) == min(count, len(classes))
        assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(clusters)))
        for train, test in folds:
            assert len(test) and len(train) + len(test) == len(clusters)
            assert not set(clusters[train]) & set(clusters[test])


@pytest.mark.parametrize("sizes", [(20, 2, 2, 3, 4), (2,) * 50])
def test_a_class_of_two_rows_is_in_every_training_set(sizes):
    labels = np.repeat(range(len(sizes)), sizes)
    for seed in range(10):
        for train, _ in k_folds(np.arange(len(labels)), 5, random_state(seed), labels):
            assert len(set(labels[train])) == len(sizes)


@pytest.mark.parametrize("held_out", [0.01, 0.3, 0.99])
def test_the_smallest_table_gives_every_decision(held_out):
    X, y = np.arange(10.0)[:, None], list("aaaaabbbbc")
    assert ev.out_of_fold(LINEAR, X, y).done.all()
    splits = ev.repeated_splits(LINEAR, X, y, repeats=1, held_out=held_out, seed=2**40)
    assert 0 <= ev.abstain(splits, share=0.5).handed_over.mean <= 1
    assert ev.conformal_sets(splits).coverage.mean == 1


@pytest.mark.parametrize("size", [3, 10, 37, 100, 500])
def test_every_prefix_of_a_sample_is_stratified(size):
    y = np.repeat([0, 1, 3], [70, 28, 2])
    problem = make_problem(LINEAR, np.arange(100.0)[:, None], y, None, range(4), 0, min_rows=1)
    sample = problem.stratified_sample(np.arange(100), size, np.random.default_rng(0))
    assert len(set(sample)) == len(sample) == min(size, 100)
    assert set(y[sample[:3]]) == {0, 1, 3}
    seen = np.eye(4)[y[sample]].cumsum(axis=0)
    expected = np.outer(np.arange(1, len(sample) + 1), [0.7, 0.28, 0, 0.02])
    assert np.abs(seen - expected).max() < 2
