"""A block's formula, as this run had it, and the lines of core/ that computed it."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from textwrap import dedent

from torch import nn

from glassformer.core import (
    Embedding,
    FeedForward,
    GatedFeedForward,
    Output,
    PairEmbedding,
    Positions,
    PostNorm,
    RelativePositionBias,
    Rotary,
    attention_at,
    attention_weights,
    residual_at,
)
from glassformer.running.run import Run

from ...selection import Selection

Function = Callable[..., object]


def explained(run: Run, selection: Selection) -> tuple[str, str]:
    """-> LaTeX, and Python"""
    formula, functions = _formula_and_functions(run, selection)
    return formula, "\n".join(map(_source, dict.fromkeys(functions)))


@cache
def _source(function: Function) -> str:
    lines, number = inspect.getsourcelines(function)
    place = f"core/{Path(inspect.getfile(function)).name}, line {number}"
    return f"# {place}: {function.__qualname__}\n{dedent(''.join(lines))}"


def _own_parts(scheme: Positions, *names: str) -> list[Function]:
    """Of the places where position may enter, those that this scheme uses."""
    return [
        getattr(type(scheme), name)
        for name in names
        if name in vars(type(scheme)) and type(scheme) is not Positions
    ]


def _formula_and_functions(run: Run, selection: Selection) -> tuple[str, list[Function]]:
    network, off = run.model.network, run.switches.without
    embedding: Embedding = getattr(network, selection.stack).embedding
    match selection.block:
        case "tokens":
            return r"e = E[\text{id}]", [Embedding.placed]
        case "embedding":
            adding = _own_parts(embedding.positions, "in_embeddings")
            total = (
                r"E[\text{id}]"
                + r"\cdot\sqrt{d}" * (embedding.scale != 1)
                + r" + P[\text{position}]" * (bool(adding) and "positions" not in off)
            )
            if isinstance(embedding, PairEmbedding):
                total = rf"\text{{LayerNorm}}({total} + S[\text{{segment}}])"
            return f"x = {total}", [type(embedding).forward, Embedding.placed, *adding]
        case "attention":
            attention = attention_at(network, selection.kind, selection.layer)
            scheme, kind = attention.positions, type(attention)
            used = None if "positions" in off else scheme
            scores = r"R(Q)\,R(K)^\top" if isinstance(used, Rotary) else r"QK^\top"
            scores += r"/\sqrt{d_k}" * (attention.heads.scale != 1 and "scaling" not in off)
            scores += " + B" * isinstance(used, RelativePositionBias)
            head = (selection.kind, selection.layer, selection.head)
            scores, zero = (
                "0" if head in run.switches.uniform else scores,
                r"0\cdot" * (head in run.switches.off),
            )
            functions: list[Function] = [kind.attend, attention_weights, kind.keys_and_values, kind.forward]
            return rf"{zero}\text{{softmax}}({scores} + M)\,V", functions + _own_parts(
                scheme, "in_queries_and_keys", "in_scores"
            )
        case "feed_forward":
            sublayer = residual_at(network, selection.block_name).sublayer
            assert isinstance(sublayer, FeedForward)
            first, second = (
                f" + b_{n}" * (part.bias is not None)
                for n, part in ((1, sublayer.widen), (2, sublayer.narrow))
            )
            hidden = rf"\text{{{type(sublayer.activation).__name__}}}(xW_1{first})"
            if isinstance(sublayer, GatedFeedForward):
                hidden = rf"({hidden} \odot xW_3)"
            formula = rf"{hidden}\,W_2{second}"
            return rf"0\cdot({formula})" if "feed_forward" in off else formula, [
                FeedForward.forward,
                type(sublayer).hidden,
                FeedForward.hidden,
            ]
        case "output":
            assert network.output
            state = "x" if isinstance(network.output.before, nn.Identity) else "f(x)"
            return rf"p = \text{{softmax}}({state}\,W^\top{' + b' * (network.output.bias is not None)})", [
                Output.forward,
                Output.match,
            ]
    residual = residual_at(network, selection.block_name)
    normed = "%s" if "norm" in off else rf"\text{{{type(residual.norm).__name__}}}(%s)"
    passed = "" if "residuals" in off else "x + "
    formula = normed % f"{passed}f(x)" if isinstance(residual, PostNorm) else f"{passed}f({normed % 'x'})"
    return formula, [type(residual).forward]
