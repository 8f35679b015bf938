"""Tasks small enough to learn in front of a class. As a program, it prints each report as a line of JSON."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn

from glassformer.core import Probe, Shape, Switches, original_transformer

from .batches import Batch
from .loop import Learner
from .settings import Settings

START, PAD = 10, 11  # after the ten digits
SHAPE = Shape(vocabulary=12, width=48, heads=2, hidden_width=96, encoder_layers=1, decoder_layers=1)
SETTINGS = Settings(steps=300, learning_rate=0.02, warm_up=40, dropout=0)
RACE_SETTINGS = replace(SETTINGS, steps=150, warm_up=20)
LACKING: dict[str, dict[str, Any]] = {
    "warm_up": {"warm_up": 0},
    "label_smoothing": {"label_smoothing": 0},
    "clipping": {"clip": float("inf")},
}
TASKS: dict[str, Callable[[Tensor], Tensor]] = {
    "copy": lambda digits: digits,
    "reverse": lambda digits: digits.flip(1),
    "sort": lambda digits: digits.sort().values,
}
LENGTH, RACE_LENGTHS = 8, (4, 8, 16, 32)
BATCH, TEST_BATCH, STEPS_A_FRAME = 32, 100, 5

Report = dict[str, Any]


class Recurrent(nn.Module):
    """An LSTM encoder-decoder (Sutskever et al. 2014): all that the decoder knows comes through one state."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.pad_id = PAD
        self.table = nn.Embedding(SHAPE.vocabulary, width)
        self.encoder = nn.LSTM(width, width, batch_first=True)
        self.decoder = nn.LSTM(width, width, batch_first=True)

    def forward(self, source: Tensor, target: Tensor, probe: Probe) -> Tensor:
        _, state = self.encoder(self.table(source))
        return self.decoder(self.table(target), state)[0] @ self.table.weight.T


def size_of(network: nn.Module) -> int:
    return sum(weight.numel() for weight in network.parameters())


def recurrent_like(network: nn.Module) -> Recurrent:
    return min(
        map(Recurrent, range(8, 2 * SHAPE.width)), key=lambda rival: abs(size_of(rival) - size_of(network))
    )


def examples(task: str, count: int, length: int, rng: torch.Generator) -> Batch:
    digits = torch.randint(10, (count, length), generator=rng)
    return Batch(
        digits, torch.cat([torch.full((count, 1), START), TASKS[task](digits)], dim=1), torch.empty(0)
    )


@torch.inference_mode()
def examined(learner: Learner, test: Batch) -> Report:
    """The model writes its own answers. The report shows the first of them."""
    written, record = test.target[:, :1], dict[str, Tensor]()
    for _ in range(test.source.size(1)):
        logits = learner.network(test.source, written, Probe(learner.edits, record))
        written = torch.cat([written, logits[:, -1:, :START].argmax(dim=-1)], dim=1)
    weights = record.get("decoder.0.cross.weights")
    return {
        "accuracy": float((written == test.target)[:, 1:].float().mean()),
        "source": test.source[0].tolist(),
        "wanted": test.target[0, 1:].tolist(),
        "written": written[0, 1:].tolist(),
        "attention": None if weights is None else weights[0].mean(dim=0).tolist(),
    }


def learn(task: str, lacking: str = "nothing") -> Iterator[Report]:
    """Every run starts from the same weights and sees the same examples."""
    torch.manual_seed(0)
    network, rng = original_transformer(SHAPE, PAD), torch.Generator().manual_seed(0)
    settings = replace(SETTINGS, **LACKING.get(lacking, {}))
    learner = Learner(network, settings, edits=dict(Switches([lacking]).edits(network)))
    test = examples(task, TEST_BATCH, LENGTH, rng)
    test.source[0] = torch.randperm(10, generator=rng)[
        :LENGTH
    ]  # with no digit twice, a picture has one reading
    test.target[:, 1:] = TASKS[task](test.source)
    yield {"step": 0, "of": settings.steps, "steps": [], **examined(learner, test)}
    while learner.steps_done < settings.steps:
        steps = [vars(learner.step([examples(task, BATCH, LENGTH, rng)])) for _ in range(STEPS_A_FRAME)]
        yield {"step": learner.steps_done, "of": settings.steps, "steps": steps, **examined(learner, test)}


def race(task: str) -> Iterator[Report]:
    """Both get the same examples, steps and optimiser."""
    for length in RACE_LENGTHS:
        torch.manual_seed(0)
        transformer = original_transformer(SHAPE, PAD)
        for name, network in (("Transformer", transformer), ("LSTM", recurrent_like(transformer))):
            learner, rng, seconds = Learner(network, RACE_SETTINGS), torch.Generator().manual_seed(0), []
            for _ in range(RACE_SETTINGS.steps):
                batch, started = examples(task, BATCH, length, rng), time.perf_counter()
                learner.step([batch])
                seconds.append(time.perf_counter() - started)
            yield {
                "network": name,
                "weights": size_of(network),
                "length": length,
                "of": 2 * len(RACE_LENGTHS),
                "steps": RACE_SETTINGS.steps,
                "seconds": median(seconds),
                "accuracy": examined(learner, examples(task, TEST_BATCH, length, rng))["accuracy"],
            }


if __name__ == "__main__":
    torch.set_num_threads(1)  # the other core is for the dashboard
    task, *variants = sys.argv[1:]
    if variants == ["race"]:
        turns: Iterator[tuple[Report, ...]] = zip(race(task))
    else:  # they take turns, so that the class sees them learn side by side
        turns = zip(*(learn(task, variant) for variant in variants), strict=True)
    for reports in turns:
        for variant, report in zip(variants, reports, strict=True):
            print(json.dumps([variant, report]), flush=True)
