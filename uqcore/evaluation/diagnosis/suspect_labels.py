"""The rows whose label a model that has not seen them finds hardest to believe."""

import numpy as np
import pandas as pd

from ...results import Array
from ..metrics import MIN_PROBABILITY
from ..validation.cross_validation import HeldOut

#: A label is suspect if another class is this many times as probable: 80% against 20%.
SUSPECT_ODDS = 4
#: A value is, this many standard deviations from its prediction. Of normal ones 0.3% are.
SUSPECT_DISTANCE = 3


def surprise(held_out: HeldOut) -> tuple[Array, Array]:
    """Return each row's odds against its label, or its distance; and whether that is suspect."""
    found, y = held_out.assessment, held_out.y
    if not held_out.classes:
        distance = np.abs(y - found.mean) / np.sqrt(found.total)
        return distance, distance >= SUSPECT_DISTANCE
    own = np.maximum(found.mean[np.arange(len(y)), y], MIN_PROBABILITY)
    odds = found.mean.max(axis=1) / own
    return odds, odds >= SUSPECT_ODDS


def suspect_labels(held_out: HeldOut) -> pd.DataFrame:
    """List the rows whose label looks wrong, the least believable first.

    An outcome that was merely unlikely looks the same, so check these at their source.

    Parameters
    ----------
    held_out : HeldOut
        From ``out_of_fold``. Only its ``measured`` rows are judged.

    Returns
    -------
    DataFrame of shape (suspect rows, 3)
        Indexed by position in the input, with the ``label`` and the ``prediction``. Then ``odds``:
        how many times as probable the predicted class is, at least 4. In regression ``distance``:
        from the prediction in its standard deviations, at least 3.

    Examples
    --------
    >>> import uqcore as uq
    >>> from uqcore import evaluation as ev
    >>> X = [[x] for x in range(100)]
    >>> y = ["low" if x < 50 and x != 7 else "high" for x in range(100)]
    >>> ev.suspect_labels(ev.out_of_fold(uq.make_model("linear"), X, y)).iloc[:1, :2]
        label prediction
    row
    7    high        low
    """
    degree, is_suspect = surprise(held_out)
    rows = np.flatnonzero(is_suspect & held_out.measured)
    rows = rows[np.argsort(-degree[rows], kind="stable")]
    label, mean = held_out.y[rows], held_out.assessment.mean[rows]
    columns = {"label": label, "prediction": mean, "distance": degree[rows]}
    if held_out.classes:
        names = pd.Series(held_out.classes).to_numpy()
        columns = {"label": names[label], "prediction": names[mean.argmax(axis=1)]}
        columns["odds"] = degree[rows]
    return pd.DataFrame(columns, pd.Index(rows, name="row"))
