import re

import pytest

from app.lessons import LESSONS
from app.scenes.formats import from_link, to_link
from app.scenes.stage import Stage


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", LESSONS)
def test_each_claim_holds(name, seed):
    for step in LESSONS[name][1](seed):
        finding = step.finding(Stage(step.before), Stage(step.after))
        assert finding.holds, finding.text
        assert re.search(r"\d", finding.text)
        assert "nan" not in finding.text.split()
        assert from_link(to_link(step.after)[0]) == step.after
