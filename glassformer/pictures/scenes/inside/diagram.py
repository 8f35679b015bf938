"""The loaded model's architecture, with the shapes that this run had."""

from glassformer.core import PostNorm, attention_name, residual_at
from glassformer.running.run import Run

from ...scene import Drawing, Scene
from ...selection import Selection
from ...wording import Wording


def diagram_scene(run: Run, selection: Selection, say: Wording) -> Scene:
    stacks = [_stack(run, selection, stack, say) for stack in run.kinds[:2]]
    return Scene({"type": "diagram", "stacks": stacks})


def _stack(run: Run, selection: Selection, stack: str, say: Wording) -> Drawing:
    model = run.model
    layer = min(selection.layer, model.layers(stack) - 1)
    length, width = len(run.axes(stack).queries), model.network.table.embedding_dim

    def block(name: str, label: str, *shape: int, kind: str = stack) -> Drawing:
        is_here = selection.kind == kind if name in ("attention", "residual") else selection.stack == stack
        return {
            "label": say(f"block.{label}"),
            "shape": " × ".join(map(str, shape)),
            "role": name,
            "chosen": is_here and selection.block == name,
            "changes": {"block": name, "kind": kind, "layer": layer, "row": -1, "key": -1},
        }

    feed_forward = residual_at(model.network, f"{stack}.{layer}.feed_forward")
    off = "residuals" in run.switches.without, "norm" in run.switches.without
    usual = "add_norm" if isinstance(feed_forward, PostNorm) else "add"
    adding = {(True, True): "neither", (True, False): "norm_only", (False, True): "add_only"}.get(off, usual)
    inside = []
    for kind in [stack, *["cross"] * (stack == "decoder" and "cross" in run.kinds)]:
        shape = run[f"{attention_name(kind, layer)}.weights"].shape
        inside += [
            block(
                "attention",
                "encoder" if kind == "decoder" and "look_ahead" in run.switches.without else kind,
                *shape,
                kind=kind,
            ),
            block("residual", adding, length, width, kind=kind),
        ]
    hidden = feed_forward.get_parameter("sublayer.widen.weight").size(0)
    inside += [
        block(
            "feed_forward",
            "no_feed_forward" if "feed_forward" in run.switches.without else "feed_forward",
            length,
            hidden,
        ),
        block("last_residual", adding, length, width),
    ]
    adds_positions = (
        f"{stack}.embedding.positions" in run.recorded and "positions" not in run.switches.without
    )
    predicts = run.has_logits and stack == run.kinds[:2][-1]
    return {
        "name": say(f"kind.{stack}"),
        "before": [
            block("tokens", "tokens", length),
            block("embedding", "embedding_position" if adds_positions else "embedding", length, width),
        ],
        "layer": {
            "chosen": layer,
            "count": model.layers(stack),
            "kind": selection.kind if selection.stack == stack else stack,
        },
        "inside": inside,
        "after": [block("output", "output", length, model.network.table.num_embeddings)] if predicts else [],
        "onward": say("block.to_cross") if stack == "encoder" and "cross" in run.kinds else "",
    }
