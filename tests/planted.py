"""Tables of eight features in which something is planted, for tests and benchmarks."""

import numpy as np
import pandas as pd

#: For each kind with a planted region, the remedy that is true of it.
REMEDIES = {"noisy": "features", "thin": "rows", "rare": "rows"}


def planted(kind, task="classification", seed=0, rows=3000, features=8):
    """The rows, their targets, and which of them are in the planted region.

    "even" has none. "noisy" is a corner with much more noise. "thin" is a few far rows, and "rare"
    a few of one category, which follow a rule of their own.
    """
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, features))).add_prefix("x")
    signal, inside = X.x2 + X.x3, np.zeros(rows, bool)
    if kind == "noisy":
        inside = ((X.x0 > 0.43) & (X.x1 < 0.12)).to_numpy()
    elif kind != "even":
        inside = rng.random(rows) < 0.025
        signal = signal.mask(inside, 2 * np.sin(2 * X.x4) + X.x5)
        if kind == "thin":
            X.loc[inside, "x0"] += 6
        else:
            X["x7"] = np.where(inside, "west", rng.choice(["north", "south", "east"], rows))
    is_noisy = inside & (kind == "noisy")
    if task == "regression":
        return X, signal + rng.normal(0, np.where(is_noisy, 1.5, 0.5)), inside
    flips = np.where(is_noisy, 0.4, 0.15 if kind == "even" else 0.05)
    return X, (signal > 0) ^ (rng.random(rows) < flips), inside


def overlap(first, second):
    """Intersection over union."""
    return (first & second).sum() / (first | second).sum()
