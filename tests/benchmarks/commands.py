"""Whole commands, with their time and peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from tests.browser.driving import ROOT
from uqcore.data.writing import csv_bytes

CLI = [sys.executable, "-m", "app.cli"]


def table(rows, features, seed=0):
    X, y = make_classification(rows, features, n_informative=6, flip_y=0.05, random_state=seed)
    return pd.DataFrame(X.round(6)).add_prefix("f").assign(label=np.array(["no", "yes"])[y])


def measured(*command, folder=ROOT):
    """Seconds and megabytes. A small parent starts it, as a child inherits its parent's peak."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], "
        "check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.check_output(
        [sys.executable, "-c", parent, *map(os.fspath, command)], cwd=folder
    )
    return time.perf_counter() - start, int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def write_pair(folder, new_rows):
    rows, train, new = (
        table(10_000 + new_rows, 20),
        Path(folder, "train.csv"),
        Path(folder, "new.csv"),
    )
    train.write_bytes(csv_bytes(rows[:10_000]))
    new.write_bytes(csv_bytes(rows[10_000:].drop(columns="label")))
    return train, new


def score(rounds=3):
    """Medians of (seconds, megabytes), for ours and for the plain script."""
    with TemporaryDirectory() as folder:
        (train, new), outputs = write_pair(folder, 200_000), [Path(folder, name) for name in "ab"]
        ours = [
            *CLI,
            "score",
            train,
            "--target",
            "label",
            "--predict",
            new,
            "--model",
            "forest",
            "-o",
        ]
        peer = [sys.executable, Path(__file__).with_name("plain_score.py"), train, new]
        runs = [(measured(*ours, outputs[0]), measured(*peer, outputs[1])) for _ in range(rounds)]
        first, second = map(pd.read_csv, outputs)
        assert list(first)[: second.shape[1]] == list(second)
        assert (first.prediction == second.prediction).mean() > 0.9
        return np.median(runs, axis=0)
