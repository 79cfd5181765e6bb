"""Synthetic tables whose subjects or time are known, and tables that only look as if they had any.

Each function takes a generator, and returns the features and the target. The column in question is
the first.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

ROWS = 800
DAYS = pd.date_range("2021-03-01", periods=ROWS)


def _table(rng, first, effect, classes=False, **more):
    """Two ordinary features, of which one matters, and noise with a standard deviation of 0.5."""
    x = rng.normal(size=(len(first), 2))
    y = x[:, 0] + effect + 0.5 * rng.normal(size=len(x))
    X = pd.DataFrame({"first": first, "u": x[:, 0], "v": x[:, 1], **more})
    return X, np.where(y > np.median(y), "yes", "no") if classes else y


def _who(rng, subjects, least, most):
    return np.repeat(np.arange(subjects), rng.integers(least, most + 1, subjects))


def _each(rng, who, sd=1.0):
    return rng.normal(0, sd, who.max() + 1)[who]


def _words(rng, who):
    letters = rng.choice(list("abcdefghiklmnoprstu"), (who.max() + 1, 8))
    return np.array(["".join(word) for word in letters])[who]


def patients(rng):
    who = _who(rng, 40, 10, 30)
    return _table(rng, who + 1, _each(rng, who), age=rng.integers(30, 80, 40)[who])


def few_visits(rng):
    who = _who(rng, 250, 2, 5)
    return _table(rng, [f"P{n:04}" for n in who], _each(rng, who), height=_each(rng, who))


def pairs_of_classes(rng):
    who = _who(rng, 400, 1, 3)
    return _table(rng, _words(rng, who), _each(rng, who, 1.5), True, height=_each(rng, who))


def speakers(rng):
    who = _who(rng, 24, 20, 60)
    pitch = _each(rng, who) + 0.3 * rng.normal(size=len(who))
    return _table(rng, [f"s{n}" for n in who], _each(rng, who, 1.5), True, pitch=pitch)


def one_class_each(rng):
    who = _who(rng, 60, 4, 12)
    X, _ = _table(rng, _words(rng, who), 0, pitch=_each(rng, who) + 0.3 * rng.normal(size=len(who)))
    return X, _each(rng, who) > 0


def panel(rng):
    who = _who(rng, 50, 8, 8)
    return _table(rng, rng.choice(90_000, 50, replace=False)[who] + 10_000, _each(rng, who))


def trend(rng):
    return _table(rng, DAYS, np.linspace(0, 2, ROWS))


def walk_in_classes(rng):
    return _table(rng, DAYS, rng.normal(0, 0.15, ROWS).cumsum(), True)


def lingering(rng):
    stamps = 1_600_000_000 + np.sort(rng.integers(10**7, size=ROWS))
    return _table(rng, stamps, lfilter([0.4], [1, -0.9], rng.normal(size=ROWS)))


def changing_effect(rng):
    w = rng.normal(size=ROWS)
    return _table(rng, DAYS.strftime("%Y%m%d").astype(int), w * np.linspace(1, -1, ROWS), w=w)


def years(rng):
    year = np.repeat(np.arange(2005, 2025), ROWS // 20)
    return _table(rng, year, (year - 2005) / 10)


def text_dates(rng):
    day = np.sort(rng.integers(200, size=ROWS))
    return _table(rng, DAYS[day].strftime("%Y-%m-%d"), 1.0 * (day > 120))


def regions(rng):
    who = rng.integers(6, size=ROWS)
    return _table(rng, _words(rng, who), _each(rng, who, 3), tax=_each(rng, who))


def states(rng):
    who = rng.integers(50, size=ROWS)
    return _table(rng, [f"S{n}" for n in who], _each(rng, who, 2))


def months(rng):
    who = np.arange(ROWS) % 12
    warmth = np.sin(who / 2) + 0.3 * rng.normal(size=ROWS)
    return _table(rng, _words(rng, who), _each(rng, who), warmth=warmth)


def ages(rng):
    age = rng.integers(18, 90, ROWS)
    return _table(rng, age, np.sin(age / 8) * 2, income=age + 5 * rng.normal(size=ROWS))


def idle_subjects(rng):
    who = _who(rng, 100, 4, 12)
    return _table(rng, who, 0)


def idle_date(rng):
    return _table(rng, DAYS, 0)


def birth_dates(rng):
    days = rng.integers(60 * 365, size=ROWS)
    return _table(rng, pd.Timestamp("1940") + pd.to_timedelta(days, "D"), (days / 10_000) ** 2)


def years_built(rng):
    year = rng.integers(1920, 2020, ROWS)
    return _table(rng, year, (year - 1920) / 30)


def sorted_by_measurement(rng):
    size = np.sort(rng.integers(20, 200, ROWS))
    return _table(rng, size, np.sin(size / 30) * 2)


def sorted_by_target(rng):
    X, y = _table(rng, np.arange(ROWS), 0)
    return X.iloc[np.argsort(y)].assign(first=np.arange(ROWS)), np.sort(y)


def duplicated(rng):
    X, y = _table(rng, rng.integers(5_000, size=ROWS // 4), 0)
    return pd.concat([X] * 4, ignore_index=True), np.tile(y, 4)


#: By what should be found: the keyword of ``prepare``, or None.
FAMILIES = {
    "groups": [patients, few_visits, pairs_of_classes, speakers, one_class_each, panel],
    "time": [trend, walk_in_classes, lingering, changing_effect, years, text_dates],
    None: [
        *(regions, states, months, ages, idle_subjects, idle_date, birth_dates, years_built),
        *(sorted_by_measurement, sorted_by_target, duplicated),
    ],
}


def drawn(family, seed, shuffled=False):
    """A table whose columns are called a, b, c, ..., and y."""
    rng = np.random.default_rng(seed)
    X, y = family(rng)
    table = X.set_axis(list("abcdef")[: X.shape[1]], axis=1).assign(y=y)
    return table.sample(frac=1, random_state=rng) if shuffled else table


def found_in(data):
    """What ``prepare`` found, as a keyword and a column's name for each."""
    return {key: c.name for key, c in data.structure.keywords.items() if c is not None}
