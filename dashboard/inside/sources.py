"""A block's formula, as this model has it, and the lines of core/ that computed it."""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from textwrap import dedent

from torch import nn

from glassformer import Model
from glassformer.core import (
    Buckets,
    Embedding,
    FeedForward,
    GatedFeedForward,
    PairEmbedding,
    Positions,
    PostNorm,
    Rotary,
    attention_at,
    attention_weights,
    residual_at,
)

from ..view import View

Function = Callable[..., object]


def explained(model: Model, view: View) -> tuple[str, str]:
    """-> LaTeX, and Python"""
    formula, functions = _formula_and_functions(model, view)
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


def _formula_and_functions(model: Model, view: View) -> tuple[str, list[Function]]:
    network = model.network
    embedding: Embedding = getattr(network, view.stack).embedding
    match view.block:
        case "tokens":
            return r"e = E[\text{id}]", [Embedding.placed]
        case "embedding":
            adding = _own_parts(embedding.positions, "in_embeddings")
            total = (
                r"E[\text{id}]"
                + r"\cdot\sqrt{d}" * (embedding.scale != 1)
                + r" + P[\text{position}]" * bool(adding)
            )
            if isinstance(embedding, PairEmbedding):
                total = rf"\text{{LayerNorm}}({total} + S[\text{{segment}}])"
            return f"x = {total}", [type(embedding).forward, Embedding.placed, *adding]
        case "attention":
            attention = attention_at(network, view.kind, view.layer)
            scheme, kind = attention.positions, type(attention)
            scores = r"R(Q)\,R(K)^\top" if isinstance(scheme, Rotary) else r"QK^\top"
            scores += r"/\sqrt{d_k}" * (attention.heads.scale != 1) + " + B" * isinstance(scheme, Buckets)
            functions: list[Function] = [kind.attend, attention_weights, kind.keys_and_values, kind.forward]
            return rf"\text{{softmax}}({scores} + M)\,V", functions + _own_parts(
                scheme, "in_queries_and_keys", "in_scores"
            )
        case "feed_forward":
            sublayer = residual_at(network, view.block_name).sublayer
            assert isinstance(sublayer, FeedForward)
            first, second = (
                f" + b_{n}" * (part.bias is not None)
                for n, part in ((1, sublayer.widen), (2, sublayer.narrow))
            )
            hidden = rf"\text{{{type(sublayer.activation).__name__}}}(xW_1{first})"
            if isinstance(sublayer, GatedFeedForward):
                hidden = rf"({hidden} \odot xW_3)"
            return rf"{hidden}\,W_2{second}", [FeedForward.forward, type(sublayer).hidden, FeedForward.hidden]
        case "output":
            assert network.output
            state = "x" if isinstance(network.output.before, nn.Identity) else "f(x)"
            return rf"p = \text{{softmax}}({state}\,W^\top{' + b' * (network.output.bias is not None)})", [
                type(network.output).forward
            ]
    residual = residual_at(network, view.block_name)
    norm = rf"\text{{{type(residual.norm).__name__}}}"
    formula = rf"{norm}(x + f(x))" if isinstance(residual, PostNorm) else rf"x + f({norm}(x))"
    return formula, [type(residual).forward]
