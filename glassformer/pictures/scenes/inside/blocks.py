"""The ledgers of the blocks that treat each token on its own."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from glassformer.core import (
    PostNorm,
    batch_norm,
    layer_norm,
    logit_lens,
    nearest_tokens,
    residual_at,
)
from glassformer.running.run import Run

from ...columns import DIMENSIONS, bars, numbers, strips, words
from ...panels import Column, Ledger
from ...selection import Selection
from ...wording import Wording

ROWS = 20  # of a longer text, those around the chosen one
NEIGHBOURS = 6
CANDIDATES = 10
ROWS_OF_A_BATCH = 5


@dataclass
class Blocks:
    run: Run
    selection: Selection
    say: Wording

    @cached_property
    def labels(self) -> list[str]:
        return self.run.axes(self.selection.stack).queries

    @cached_property
    def row(self) -> int:
        """For the output, until one is picked, the row where the model is least sure."""
        if self.selection.row < 0 and self.selection.block == "output" and self.run.scored:
            return min(self.run.scored, key=lambda pair: self.run.logits[pair[0]].softmax(-1)[pair[1]])[0]
        return min(max(self.selection.row, 0), len(self.labels) - 1)

    @cached_property
    def rows(self) -> slice:
        first = max(0, min(self.row - ROWS // 2, len(self.labels) - ROWS))
        return slice(first, first + ROWS)

    def tensor(self, name: str) -> Tensor:
        return self.run[f"{self.selection.block_name}.{name}"][self.rows]

    def by_token(self, title: str, columns: list[Column], hint: str | None = None, **more: Any) -> Ledger:
        width = self.run.network.table.embedding_dim
        if hint is None:
            hint = self.say("inside.first_dimensions", shown=min(DIMENSIONS, width), width=width)
        if len(self.labels) > ROWS:
            more["scrolls"] = {"row": self.row, "rows": len(self.labels)}
        return Ledger(
            title, [words("", self.labels[self.rows]), *columns], hint, more | {"first": self.rows.start}
        )

    def tokens(self) -> list[Ledger]:
        say, tokenizer, table = self.say, self.run.tokenizer, self.run.network.table.weight
        ids = (self.run.source_ids if self.selection.stack == "encoder" else self.run.target_ids)[self.rows]
        cosines, nearest = nearest_tokens(table, torch.tensor(ids), min(NEIGHBOURS, len(table) - 1))
        columns = [
            words(say("inside.piece"), [tokenizer.piece(token) for token in ids]),
            words(say("inside.id"), ids),
            strips(say("inside.vector"), table[ids]),
        ]
        for rank, (tokens, shares) in enumerate(zip(nearest.T.tolist(), cosines.T.tolist(), strict=True)):
            labels = [
                f"{tokenizer.label(token)} {share:.2f}" for token, share in zip(tokens, shares, strict=True)
            ]
            column = words("" if rank else say("inside.neighbours"), labels, faint=True)
            columns.append(replace(column, shares=shares))
        return [self.by_token(say("inside.tokens_title"), columns)]

    def embedding(self) -> list[Ledger]:
        recorded = [
            name
            for name in ("tokens", "positions", "segments")
            if f"{self.selection.block_name}.{name}" in self.run.recorded
        ]
        total = sum(map(self.tensor, recorded), torch.tensor(0.0))
        columns = [strips(self.say(f"chart.{name}"), self.tensor(name), total) for name in recorded]
        if len(recorded) > 1:
            title = "inside.sum_normed" if "segments" in recorded else "chart.sum"
            columns.append(strips(self.say(title), self.tensor("output")))
        return [self.by_token(self.say("inside.embedding_title"), columns)]

    def residual(self, other: Run) -> list[Ledger]:
        say, (passed, added, total, normed) = (
            self.say,
            map(self.tensor, ("passed", "output", "sum", "normed")),
        )
        longest = float(torch.cat([passed, added]).norm(dim=1).max())
        passing = [
            strips(say("inside.passed"), passed, total),
            bars(say("inside.length"), passed.norm(dim=1), "slate", longest),
        ]
        adding = [
            strips(say("inside.added"), added, total),
            bars(say("inside.length"), added.norm(dim=1), "slate", longest),
        ]
        summing = [
            strips(say("chart.sum"), total),
            numbers(say("inside.spread"), total.std(dim=1, correction=0)),
        ]
        is_post = isinstance(residual_at(self.run.network, self.selection.block_name), PostNorm)
        norming = [
            strips(say("inside.normed_after" if is_post else "inside.normed_before"), normed),
            numbers(say("inside.spread"), normed.std(dim=1, correction=0)),
        ]
        norming = [] if "norm" in self.run.switches.without else norming
        columns = (
            [*passing, *adding, *summing, *norming] if is_post else [*passing, *norming, *adding, *summing]
        )
        return [self.by_token(say("inside.residual_title"), columns), self._two_norms(other)]

    def _two_norms(self, other: Run) -> Ledger:
        """The batch is this sentence and another."""
        say, name = self.say, f"{self.selection.block_name}.sum"
        own, batch = self.run[name], torch.cat([self.run[name], other[name]])
        shown = list(range(len(own)))[:ROWS_OF_A_BATCH] + list(range(len(own), len(batch)))[:ROWS_OF_A_BATCH]
        labels = self.labels + other.axes(self.selection.stack).queries
        columns = [
            words(say("inside.sentence"), [1 + (row >= len(own)) for row in shown], faint=True),
            words("", [labels[row] for row in shown], foot=say("inside.batch_mean")),
        ]
        for title, norm in (("LayerNorm", layer_norm), ("BatchNorm", batch_norm)):
            together, alone = norm(batch), torch.cat([norm(own), norm(other[name])])
            columns += [
                strips(
                    title,
                    together[shown],
                    foot=strips(title, together.mean(dim=0, keepdim=True), together[shown]),
                ),
                numbers(say("inside.row_mean"), together.mean(dim=1)[shown]),
                numbers(say("inside.alone"), (together - alone).abs().amax(dim=1)[shown]),
            ]
        return Ledger(say("inside.norms_title"), columns, say("inside.norms_hint"), {"aside": True})

    def feed_forward(self) -> list[Ledger]:
        say, activated = self.say, self.tensor("activated")
        peaks, firing_for = activated.max(dim=0)
        strongest = peaks.topk(min(DIMENSIONS, len(peaks))).indices
        units = strongest[firing_for[strongest].argsort(stable=True)]
        steps = [
            name
            for name in ("widened", "activated", "gated")
            if f"{self.selection.block_name}.{name}" in self.run.recorded
        ]
        columns = [
            *(
                strips(say(f"inside.{name}"), self.tensor(name)[:, units], units=units.tolist())
                for name in steps
            ),
            bars(say("inside.firing"), (activated > 0).float().mean(dim=1), "slate"),
            words(
                say("inside.top_units"),
                [", ".join(map(str, top)) for top in activated.topk(min(3, len(peaks))).indices.tolist()],
                faint=True,
            ),
            strips(say("inside.narrowed"), self.tensor("output")),
        ]
        hint = say("inside.units_hint", shown=len(units), width=len(peaks))
        return [self.by_token(say("inside.feed_forward_title"), columns, hint)]

    def output(self) -> list[Ledger]:
        say, logits = self.say, self.run.logits[self.row]
        top = logits.topk(min(CANDIDATES, len(logits)))
        powers, probabilities = (logits - logits.max()).exp(), logits.softmax(dim=-1)[top.indices]
        softmax = [
            words("", [self.run.tokenizer.label(token) for token in top.indices.tolist()], foot="Σ"),
            numbers(say("inside.logit"), top.values),
            numbers(say("inside.logit_power"), powers[top.indices], foot=float(powers.sum())),
            bars(say("inside.probability"), probabilities, "green"),
        ]
        stack, guesses = self.selection.stack, []
        for layer in range(self.run.model.layers(stack)):
            name = f"{stack}.{layer}.feed_forward"
            last = "normed" if isinstance(residual_at(self.run.network, name), PostNorm) else "sum"
            shares, tokens = logit_lens(self.run.network, self.run[f"{name}.{last}"][self.rows]).max(dim=-1)
            labels = [self.run.tokenizer.label(token) for token in tokens.tolist()]
            guesses.append(
                Column("guesses", say("canvas.layer", layer=layer), labels, shares=shares.tolist())
            )
        chosen = {"chosen": self.row - self.rows.start, "sends": "row"}
        return [
            self.by_token(say("inside.lens_title"), guesses, say("inside.lens_hint"), **chosen),
            Ledger(
                say("inside.softmax_title", token=self.labels[self.row]),
                softmax,
                say("inside.softmax_hint", count=len(logits)),
            ),
        ]
