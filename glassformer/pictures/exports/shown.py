"""What an export is made from: the scenes on show, and how their figure should look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from glassformer.running.run import Run

from ..maps import read_attention
from ..notebook import Picture
from ..panels import Grid
from ..scene import Scene
from ..selection import Selection
from ..wording import Wording


@dataclass(frozen=True)
class Look:
    width: float | None = None  # in inches. The height follows
    caption: bool = True
    editable_text: bool = False  # or else an SVG's text is outlines, and needs no font


@dataclass(frozen=True)
class Shown:
    scenes: Sequence[Scene]
    say: Wording
    picture: Picture | None = None  # someone else's attention, which has no run

    @property
    def is_attention(self) -> bool:
        return self.scenes[0].name == "attention"

    @property
    def sides(self) -> Sequence[Scene]:
        """The scenes that have an origin of their own: both of a comparison, or else the first."""
        return self.scenes if self.is_attention else self.scenes[:1]

    @property
    def view(self) -> str:
        return "compare" if len(self.sides) > 1 else self.scenes[-1].name

    @property
    def runs(self) -> list[Run]:
        """Those whose own text is drawn."""
        return [side.run for side in self.sides if side.run and not side.subject]

    def all_heads(self, every_kind: bool, layer: int | None = None) -> Shown:
        """Grids, in place of the one head of each side."""

        def grids(scene: Scene) -> list[Grid]:
            assert scene.selection
            if self.picture:
                found = list(self.picture.grids.values())
                return [grid for grid in found if every_kind or grid.kind == scene.selection.kind]
            assert scene.run
            kinds = scene.run.kinds if every_kind else [scene.selection.kind]
            return [_grid(scene.run, replace(scene.selection, kind=kind), self.say) for kind in kinds]

        def narrowed(grid: Grid) -> Grid:
            return grid if layer is None else replace(grid, layers={layer: grid.layers[layer]})

        scenes = [replace(scene, panels=list(map(narrowed, grids(scene)))) for scene in self.scenes]
        return replace(self, scenes=scenes)


def _grid(run: Run, selection: Selection, say: Wording) -> Grid:
    reading = read_attention(run, selection, say)
    like = reading.map(replace(selection, layer=0, head=0), say)
    return Grid(selection.kind, dict(enumerate(reading.layers)), like, reading.hidden)
