"""What the parts of an analysis share: they see the scene only through recorded inputs."""

from typing import Any, cast

from .cache import Inputs
from .scene import GROUPS, Scene, key_of


class _SceneReader:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs

    def __getattr__(self, name: str) -> Any:
        return self if name in GROUPS else self._inputs[key_of(name)]


class Part:
    """Holds no results, so it is cheap to make. They are in the cache of its inputs."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs

    @property
    def scene(self) -> Scene:
        """For reading single settings, such as ``scene.data.rows``. It has no methods."""
        return cast(Scene, _SceneReader(self.inputs))
