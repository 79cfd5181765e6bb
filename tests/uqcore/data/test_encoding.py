import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from uqcore.data.encoding import Encoder

TABLE = pd.DataFrame({"colour": ["red", "blue", "red"], "size": [1, np.nan, 3]})


def test_numbers_then_missing_indicators_then_categories():
    encoder = Encoder()
    assert encoder.fit_transform(TABLE).tolist() == [[-1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 0, 1]]
    assert encoder.sources_.tolist() == [1, 1, 0, 0]
    new = pd.DataFrame({"colour": ["green"], "size": [4]})
    assert encoder.transform(new).tolist() == [[2, 0, 0, 0]]


def test_a_clone_is_unfitted():
    with pytest.raises(NotFittedError):
        clone(Encoder().fit(TABLE)).transform(TABLE)
