import re

import pytest

from app.lessons import LESSONS
from app.state.analysis import Analysis
from app.state.formats import from_link, to_link, to_parameters


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.study) for seed in (1, 2))]
)
@pytest.mark.parametrize("name", LESSONS)
def test_each_claim_holds(name, seed):
    for step in LESSONS[name][1](seed):
        finding = step.finding(Analysis.of(step.before), Analysis.of(step.after))
        assert finding.holds, finding.text
        assert re.search(r"\d", finding.text)
        assert "nan" not in finding.text.split()
        assert from_link(to_link(to_parameters(step.after))) == step.after
