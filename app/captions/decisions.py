"""Sentences about abstaining and about sets."""

import pandas as pd

from uqcore.evaluation import Abstention
from uqcore.wording import number, percent

from ..state.analysis import Analysis


def range_of(analysis: Analysis, found: Abstention) -> str:
    if pd.isna(found.after.mean):
        return ""
    worded = percent if analysis.data.classes else number
    ends = dict.fromkeys(map(worded, (found.after.low, found.after.high)))
    score = "accuracy" if analysis.data.classes else "RMSE"
    return f"In most folds, {score} on the rest is {' to '.join(ends)}."
