"""The heads that a model can least do without."""

from typing import TYPE_CHECKING

import plotly.graph_objects as go

from glassformer.running.run import Run

from ..charts import finished
from ..scene import Scene
from ..theme import SLATE, colour
from ..wording import Wording

if TYPE_CHECKING:
    from pandas import DataFrame

HEADS_DRAWN = 24


def ranking_scene(table: DataFrame, run: Run, say: Wording, file: str = "") -> Scene:
    """The chart has the first rows of `rank_heads`' table. `file` names the sentences, if not the run's."""
    whole, table = table, table[:HEADS_DRAWN]
    labels = [f"{say(f'kind.{row.kind}')} {row.layer}.{row.head}" for row in table.itertuples()]
    whiskers = {"array": table.high - table.loss, "arrayminus": table.loss - table.low, "color": SLATE}
    bars = go.Bar(
        x=labels,
        y=table.loss,
        error_y=whiskers,
        marker_color=colour("green"),
        hovertemplate="%{x}: %{y:.3f}<extra></extra>",
    )
    figure = finished(
        go.Figure(bars), xaxis={"title": say("ranking.axis"), "dtick": 1}, yaxis_title=say("ranking.loss")
    )
    remark = say("export.top_heads", shown=len(table), heads=len(whole))
    return Scene(figure, run=run, table=whole, subject=file, name="ranking", remarks=[remark])
