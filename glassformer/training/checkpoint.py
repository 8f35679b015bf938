"""A learner's whole state in one safetensors file, so that training can go on after a kill."""

from pathlib import Path

import torch
from safetensors.torch import load, save

from .loop import Learner


def save_checkpoint(learner: Learner, path: Path) -> None:
    tensors = {"steps_done": torch.tensor(learner.steps_done)}
    tensors |= {f"weight/{name}": weight.detach() for name, weight in learner.network.named_parameters()}
    for number, optimizer in enumerate(learner.optimizers):
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer{number}/{index}/{name}": value for name, value in state.items()}
    draft = path.with_suffix(".draft")
    try:
        draft.write_bytes(save(tensors))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def restore_checkpoint(learner: Learner, path: Path) -> None:
    tensors = load(path.read_bytes())  # not mapped, or Windows could not replace the file later
    learner.steps_done = int(tensors["steps_done"])
    with torch.no_grad():
        for name, weight in learner.network.named_parameters():
            weight.copy_(tensors[f"weight/{name}"])
    for number, optimizer in enumerate(learner.optimizers):
        saved = optimizer.state_dict()
        for key, value in tensors.items():
            if key.startswith(f"optimizer{number}/"):
                _, index, name = key.split("/")
                saved["state"].setdefault(int(index), {})[name] = value
        optimizer.load_state_dict(saved)
