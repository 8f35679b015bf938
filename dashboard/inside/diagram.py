"""The loaded model's architecture, with the shapes that this run had."""

from glassformer import Run
from glassformer.core import PostNorm, attention_name, residual_at

from ..scenes import Scene
from ..view import View
from ..wording import Wording


def diagram_scene(run: Run, view: View, say: Wording) -> Scene:
    stacks = [_stack(run, view, stack, say) for stack in run.kinds[:2]]
    return {"type": "diagram", "stacks": stacks}


def _stack(run: Run, view: View, stack: str, say: Wording) -> Scene:
    model = run.model
    layer = min(view.layer, model.layers(stack) - 1)
    length, width = len(run.axes(stack).queries), model.network.table.embedding_dim

    def block(name: str, label: str, *shape: int, kind: str = stack) -> Scene:
        is_here = view.kind == kind if name in ("attention", "residual") else view.stack == stack
        return {
            "label": say(f"block.{label}"),
            "shape": " × ".join(map(str, shape)),
            "role": name,
            "chosen": is_here and view.block == name,
            "changes": {"block": name, "kind": kind, "layer": layer, "row": -1, "key": -1},
        }

    feed_forward = residual_at(model.network, f"{stack}.{layer}.feed_forward")
    adding = "add_norm" if isinstance(feed_forward, PostNorm) else "add"
    inside = []
    for kind in [stack, *["cross"] * (stack == "decoder" and "cross" in run.kinds)]:
        shape = run[f"{attention_name(kind, layer)}.weights"].shape
        inside += [
            block("attention", kind, *shape, kind=kind),
            block("residual", adding, length, width, kind=kind),
        ]
    hidden = feed_forward.get_parameter("sublayer.widen.weight").size(0)
    inside += [
        block("feed_forward", "feed_forward", length, hidden),
        block("last_residual", adding, length, width),
    ]
    adds_positions = f"{stack}.embedding.positions" in run.recorded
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
            "kind": view.kind if view.stack == stack else stack,
        },
        "inside": inside,
        "after": [block("output", "output", length, model.network.table.num_embeddings)] if predicts else [],
        "onward": say("block.to_cross") if stack == "encoder" and "cross" in run.kinds else "",
    }
