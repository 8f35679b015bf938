"""The three ways through the model: a request, several runs as one batch, and bare ids with gradients."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from glassformer.core import Switches
from glassformer.errors import InputError
from glassformer.pretrained import Pretrained, Prompt, padded

from .checks import check_length, check_type, listed, token_ids
from .generation import begin, most_tokens, write_one
from .prompts import read_prompt, read_target
from .recording import Recording
from .request import Request, checked_request
from .run import Run
from .switching import switched
from .user_edits import Edits


@torch.inference_mode()
def run_request(
    model: Pretrained,
    request: Request,
    record: Sequence[str] = ("*",),
    on_token: Callable[[str], object] | None = None,
) -> Run:
    check_type("on_token", on_token, Callable | None, "a function")
    request = checked_request(request, model)
    prompt, pad = read_prompt(model, request), model.tokenizer.pad
    limit = most_tokens(model, prompt, request.max_new_tokens)
    network, probe = switched(model, request.switches, request.edits)
    recording, search = Recording(network, probe, padded([prompt.source], pad), record), None
    if request.target is not None:
        written = read_target(model, request.target, prompt)
    elif network.decoder:
        drafts = begin(model, recording.memory, [prompt], request)
        written, search = write_one(drafts, model.tokenizer, limit, request, on_token)
    else:
        written = []
    read = _decoder_reads(prompt, written)
    [tensors] = recording.finish(padded([read], pad))
    return Run(request, model, prompt, prompt.source, read, written, tensors, search)


def _decoder_reads(prompt: Prompt, written: list[int]) -> list[int]:
    """A lone decoder reads all that it wrote. In a translator, each row predicts one token of the output."""
    return (prompt.start + written)[: -1 if prompt.source else None]


@torch.inference_mode()
def run_together(
    model: Pretrained, runs: Sequence[Run], record: Sequence[str] = ("*",), switches: Switches | None = None
) -> list[Run]:
    """Nothing is written anew. Each run keeps its padding in view."""
    runs = listed("runs", runs, "runs")
    if not runs:
        raise InputError("together() needs at least one run.")
    for run in runs:
        check_tokens(run, model)
    requests = [run.request if switches is None else replace(run.request, switches=switches) for run in runs]
    first, *others = requests = [checked_request(request, model) for request in requests]
    if any((each.switches, each.edits) != (first.switches, first.edits) for each in others):
        raise InputError(
            "Runs in one batch must have the same edits and switches. switches= gives them new ones."
        )
    prompts, pad = [read_prompt(model, request) for request in requests], model.tokenizer.pad
    sources = padded([prompt.source for prompt in prompts], pad)
    targets = padded([_decoder_reads(p, run.written_ids) for p, run in zip(prompts, runs, strict=True)], pad)
    records = Recording(*switched(model, first.switches, first.edits), sources, record).finish(targets)
    return [
        Run(request, model, prompt, source, target, run.written_ids, tensors, run.search)
        for run, request, prompt, source, target, tensors in zip(
            runs, requests, prompts, sources.tolist(), targets.tolist(), records, strict=True
        )
    ]


def check_tokens(run: Run, model: Pretrained) -> None:
    """Another model's token ids would mean other words here."""
    check_type("A run", run, Run, "what model.run() returns")
    ids = run.written_ids
    is_known = max(ids, default=0) < model.network.table.num_embeddings and run.model.kinds == model.kinds
    if not is_known or model.tokenizer.spell(ids) != run.tokenizer.spell(ids):
        raise InputError(
            f"That run is of {run.model.name}, which has other tokens. Run its text with this model."
        )


@torch.enable_grad()
def trace_ids(
    model: Pretrained, source_ids: Sequence[int], target_ids: Sequence[int], switches: Switches, edits: Edits
) -> dict[str, Tensor]:
    if changes_the_text := [part for part in ("order", "padding_mask") if part in switches.without]:
        raise InputError(
            f"Doing without {changes_the_text[0]!r} changes a text. Here, change the ids yourself."
        )
    sides = []
    for side, stack, given in (("source", "encoder", source_ids), ("target", "decoder", target_ids)):
        ids = token_ids(f"{side}_ids", given, model)
        if bool(ids) != (stack in model.kinds):
            raise InputError(
                f"This model has {'no' if ids else 'its'} {stack}, so it takes {'no ' * bool(ids)}{side}_ids."
            )
        check_length(len(ids), side, model.max_tokens)
        sides.append(padded([ids], model.tokenizer.pad))
    # The weights are frozen, so the gradients begin at the embeddings.
    network, probe = switched(model, switches, (("*.embedding.tokens", Tensor.requires_grad_), *edits))
    recording = Recording(network, probe, sides[0], ["*"])
    recording.finish(sides[1])
    return dict(recording.record)
