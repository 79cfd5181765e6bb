"""Each sentence of the inspector is worked out again from the rounded cells beside it."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import entropy

import uqcore as uq
from app.captions import spot as words
from app.state.spot import MARK, Spot
from app.views.inspector import spread

#: Half a unit of the last decimal in each of several cells, and the slope of entropy near 0.
NEAR = {"abs": 0.006}
CASES = [
    (name, world, measure)
    for world, classes in (("moons", 2), ("three", 3), ("wave", 0))
    for name, family in uq.MODELS.items()
    if (kind := family.classifier if classes else family.regressor)
    for measure in kind.measures(classes)
]


@cache
def fitted(name, world):
    data = uq.WORLDS[world].sample(40)
    task = "regression" if world == "wave" else "classification"
    y = data.y * 1e5 if world == "wave" else data.y
    return uq.make_model(name, task, n_members=9).fit(data.X, y), data.X


def spots(name, world, measure):
    model, X = fitted(name, world)
    classes = tuple(getattr(model, "classes_", ()))
    return [Spot.of(model, row, classes, measure) for row in (X[:1], X[1:2] * 0.3, X[2:3] * 4)]


def hartley(probs):
    classes = range(probs.shape[1])
    sets = [s for size in classes for s in combinations(classes, size + 1)]
    lowest = {s: probs[:, s].sum(axis=1).min() for s in sets}
    return sum(
        np.log2(len(a)) * (-1) ** (len(a) - len(b)) * lowest[b]
        for a in sets
        for b in sets
        if set(b) <= set(a)
    )


def top_entropy(probs):
    found = minimize(
        lambda shares: -entropy(shares.clip(0) @ probs + 1e-12, base=2),
        np.full(len(probs), 1 / len(probs)),
        bounds=[(0, 1)] * len(probs),
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
        tol=1e-9,
    )
    return -found.fun


def read(text):
    return float(re.sub("[±,]| bits", "", text))


class Reader:
    """Follows the words on screen. It knows only the table as shown, and the figures said."""

    def __init__(self, spot):
        self.table = spot.table().round(words.places(spot) if spot.classes else 9)
        if not spot.classes:
            self.table = self.table.round(
                dict.fromkeys(self.table, words.places(spot)) | {"weight": 3}
            )
        self.said = {kind: read(words.figure(spot, getattr(spot, kind))) for kind in words.ORDER}
        self.members = self.table[self.table.index.str.contains(r"\d$")]
        self.marked = self.members[self.members.index.str.startswith(MARK)]
        self.weights = self.members.get("weight")

    def chances(self, rows):
        return rows.filter(like="p(").to_numpy()

    def mean(self, values, text):
        weighted = self.weights is not None and self.weights.nunique() > 1
        assert not weighted or "weighted" in text or "mean" not in text
        return np.average(values, weights=self.weights)

    def follow(self, text):
        table, members, said = self.table, self.members, self.said
        if found := re.match(r"the (entropy|variance) of the (average|least sure mix)", text):
            return table.loc[found[2], found[1]]
        if "mean of the members'" in text:
            name = "entropy" if "entropies" in text else "variance"
            mean = self.mean(members[name], text)
            assert table.loc[f"mean {name}", name] == pytest.approx(mean, **NEAR)
            return mean
        if found := re.match(r"the (top entropy|size), averaged over all levels", text):
            lengths = -np.diff(self.marked["plausibility"], append=0)
            assert table.loc["all levels", found[1]] == pytest.approx(
                lengths @ self.marked[found[1]], **NEAR
            )
            return table.loc["all levels", found[1]]
        if "spread of the members' predictions" in text:
            offsets = members["prediction"] - table.loc["average", "prediction"]
            assert table.loc["spread ±", "prediction"] == pytest.approx(said["epistemic"])
            return self.mean(offsets**2, text) ** 0.5
        rules = {
            "what is left": lambda: said["total"] - said["aleatoric"],
            "size leaves": lambda: said["total"] - said["epistemic"],
            "squares add up": lambda: np.hypot(said["aleatoric"], said["epistemic"]),
            "both parts together": lambda: said["aleatoric"] + said["epistemic"],
            "lowest entropy of any member": lambda: members["entropy"].min(),
            "members span": lambda: hartley(self.chances(self.marked)),
            "less its lowest": lambda: (table.loc["highest"] - table.loc["lowest"]).iloc[0],
            "larger support lacks": lambda: 1 - table["support"].max(),
            "the smaller support:": lambda: table["support"].min(),
            "larger supports lacks": lambda: 1 - self.mean(members["larger"], text),
            "smaller supports": lambda: self.mean(members["smaller"], text),
            "averaged as squares": lambda: self.mean(members["noise ±"] ** 2, text) ** 0.5,
        }
        return next(rule for phrase, rule in rules.items() if phrase in text)()


def check(spot):
    reader = Reader(spot)
    table, said = reader.table, reader.said
    near = NEAR if spot.classes else {"abs": 0.01 * said["total"]}
    for kind, step in words.steps(spot).items():
        assert reader.follow(step.words) == pytest.approx(said[kind], **near), step.words
    if "entropy" in table:
        rows = table.dropna()
        own = entropy(reader.chances(rows), base=2, axis=1)
        assert rows["entropy"].tolist() == pytest.approx(own, abs=0.012)
    if "alone give the same" in words.note(spot):
        alone = reader.chances(reader.marked)
        assert top_entropy(alone) == pytest.approx(said["total"], abs=0.012)
        assert top_entropy(reader.chances(reader.members)) == pytest.approx(
            said["total"], abs=0.012
        )
        if spot.measure == "levi":
            assert reader.marked["entropy"].min() == pytest.approx(said["aleatoric"], abs=0.0011)
    if "widens the set" in words.note(spot):
        for count, (_, row) in enumerate(reader.marked.iterrows(), 1):
            assert hartley(reader.chances(reader.marked[:count])) == pytest.approx(
                row["size"], **NEAR
            )
    if spot.split:
        families = table.loc[list(dict.fromkeys(spot.families))]
        between, within = (read(words.figure(spot, part)) for part in spot.split)
        if spot.classes:
            each = families["weight"] @ families[spot.measure]
            expected = said["total"] - each, each - said["aleatoric"]
        else:
            offsets = families["prediction"] - table.loc["average", "prediction"]
            expected = (families["weight"] @ offsets**2) ** 0.5, within
            assert np.hypot(between, within) == pytest.approx(said["epistemic"], **near)
        assert (between, within) == pytest.approx(expected, **near)
    assert not re.search(r"\de[+-]", words.check(spot))
    assert spread(spot, 300).data


@pytest.mark.parametrize(("name", "world", "measure"), CASES)
def test_every_sentence_is_true_of_the_table(name, world, measure):
    for spot in spots(name, world, measure):
        check(spot)


@pytest.mark.parametrize("measure", ["entropy", "levi", "levi-hartley", "gs"])
@pytest.mark.parametrize("members", [1, 3, 30])
def test_also_with_five_classes_and_members_without_weight(measure, members):
    rng = np.random.default_rng(0)
    probs, weights = rng.dirichlet([4, 2, 1, 1, 0.5], members), rng.random(members)
    weights[1::3] = 0
    u = uq.decompose(probs[:, None], weights, measure)
    parts = u.total.item(), u.aleatoric.item(), u.epistemic.item()
    check(Spot(probs, weights / weights.sum(), tuple("ABCDE"), measure, *parts))


@pytest.mark.parametrize("name", ["forest", "parzen", "linear"])
def test_the_class_of_the_nearby_rows_has_the_larger_support(name):
    X = pd.DataFrame({"x": np.linspace(-1, 1, 60)})
    model = uq.make_model(name).fit(X, np.where(X["x"] < 0, "left", "right"))
    for row, nearby in ((X[5:6], 0), (X[-6:-5], 1)):
        spot = Spot.of(model, row, ("left", "right"), "likelihood")
        assert spot.supports.mean(axis=0).argmax() == nearby
        check(spot)
        check(replace(spot, supports=None))
