"""Everything that follows from a scene: its data, its fitted model, and their maps."""

from typing import Any

from uqcore import InputError

from .cache import Cache, Inputs
from .data import Data
from .maps import Maps
from .model import STACK, Model
from .part import Part
from .scene import PLACES, Scene
from .sources import UPLOAD, Upload


class Analysis(Part):
    """Nothing is computed until it is asked for.

    >>> moons = Analysis.of(Scene.of("moons", rows=50))
    >>> moons.model.fitted is moons.but(stretch=True).model.fitted
    True
    """

    def __init__(self, inputs: Inputs) -> None:
        super().__init__(inputs)
        self.data, self.model, self.maps = Data(inputs), Model(inputs), Maps(inputs)

    @staticmethod
    def of(scene: Scene, upload: Upload | None = None, cache: Cache | None = None) -> Analysis:
        if scene.data.source != UPLOAD:
            upload = None
        elif upload is None:
            raise InputError("This scene is about an uploaded table. Upload it first.")
        others = {"upload": upload, "draft": False, "anonymous": False}
        return Analysis(Inputs(scene.settings() | others, cache or Cache()))

    def but(self, **changes: Any) -> Analysis:
        """With other settings, or as a ``draft`` with coarser maps, or ``anonymous``."""
        return Analysis(self.inputs.but(**changes))

    def with_families(self) -> Analysis:
        """With the stack, and a measure whose epistemic part splits between and within families."""
        stack = self if self.model.is_stack else self.but(model=STACK, variant=None, members=None)
        return stack if self.model.measure == "variance" else stack.but(measure="entropy")

    def detached(self, *groups: str) -> Analysis:
        """For a job that reads settings only as it runs: a copy, which has read these groups of
        settings now, and has the defaults for the others."""
        keys = [key for key, (group, _) in PLACES.items() if group in groups]
        scene = Scene().but(**{key: self.inputs[key] for key in keys})
        return Analysis.of(scene, self.data.upload, self.inputs.cache)

    def whole_scene(self) -> Scene:
        """A cached result that asks for this depends on every setting."""
        return Scene().but(**{key: self.inputs[key] for key in PLACES})
