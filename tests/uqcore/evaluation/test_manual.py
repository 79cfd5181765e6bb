import doctest
from pathlib import Path


def test_the_examples_in_the_manual():
    page = Path(__file__).parents[3] / "docs" / "decisions.md"
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    found = doctest.testfile(str(page), module_relative=False, optionflags=flags, encoding="utf-8")
    assert found.attempted and not found.failed
