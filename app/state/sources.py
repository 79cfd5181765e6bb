"""The tables that a scene can name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from sklearn import datasets

from uqcore import WORLDS

from .. import ASSETS

UPLOAD = "upload"
KNOWN_DIGITS = 5


class Fingerprint(NamedTuple):
    """Tells a user's file from all others, without its content."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Upload:
    """A user's file."""

    name: str
    content: bytes = field(repr=False)

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.name, sha256(self.content).hexdigest())


@dataclass(frozen=True)
class Sample:
    title: str
    story: str
    target: str
    content: Callable[[], bytes]
    #: A shipped file of later rows, to try as a batch.
    batch: str = ""


def shipped(name: str) -> Callable[[], bytes]:
    return (ASSETS / "sample_data" / name).read_bytes


def _bundled(name: str, target: str) -> Callable[[], bytes]:
    def content() -> bytes:
        bunch = getattr(datasets, f"load_{name}")(as_frame=True)
        table = bunch.data.assign(**{target: bunch.target_names[bunch.target]})
        return table.to_csv(index=False).encode()

    return content


def _digits() -> bytes:
    bunch = datasets.load_digits(as_frame=True)
    labelled = (bunch.target < KNOWN_DIGITS) & (bunch.target.index % 4 > 0)
    return bunch.data.assign(digit=bunch.target.where(labelled)).to_csv(index=False).encode()


SAMPLES = {
    "penguins": Sample(
        "Palmer penguins",
        "Three species, measured by Gorman, Williams and Fraser (2014).",
        "species",
        shipped("penguins.csv"),
    ),
    "iris": Sample(
        "Iris", "Fisher's flowers: two species overlap.", "species", _bundled("iris", "species")
    ),
    "wine": Sample(
        "Wine", "Three cultivars, 13 measurements.", "cultivar", _bundled("wine", "cultivar")
    ),
    "breast-cancer": Sample(
        "Breast cancer",
        "Wisconsin biopsies, 30 measurements of cell nuclei.",
        "diagnosis",
        _bundled("breast_cancer", "diagnosis"),
    ),
    "digits": Sample(
        "Handwritten digits",
        "8 × 8 pixels. The labels of 5 to 9, and of a quarter of the rest, are left blank.",
        "digit",
        _digits,
    ),
    "churn": Sample(
        "Customer churn",
        "Synthetic customers, with gaps and with outcomes not yet known.",
        "outcome",
        shipped("churn.csv"),
    ),
    "renewals": Sample(
        "Contract renewals",
        "Synthetic customers, whom the model gets wrong for four different reasons.",
        "outcome",
        shipped("renewals.csv"),
        "renewals_next_month.csv",
    ),
    "deliveries": Sample(
        "Delivery times (regression)",
        "Synthetic deliveries, harder to time at rush hour.",
        "minutes",
        shipped("deliveries.csv"),
    ),
}
BUILT_IN = WORLDS | SAMPLES
