from itertools import product

import pytest
import torch
from torch.testing import assert_close

from glassformer.core import (
    NO_PROBE,
    Drafts,
    Probe,
    Sampling,
    Shape,
    beam_search,
    generate,
    greedy,
    original_transformer,
)

END = 2
SOURCE, START = torch.tensor([[3, 1, 3, END]]), torch.tensor([[1]])


def network_for(seed):
    torch.manual_seed(seed)
    network = original_transformer(Shape(4, 16, 2, 32, 1, 2), pad_id=0).requires_grad_(False)
    for parameter in network.parameters():
        parameter += 0.4 * torch.randn_like(parameter)
    return network


def drafts_of(network, probe=NO_PROBE):
    return Drafts(network, network.encode(SOURCE, probe), START, probe)


def log_probability(network, tokens):
    logits = network(SOURCE, torch.tensor([[1, *tokens[:-1]]]))[0]
    return float(logits.log_softmax(-1)[range(len(tokens)), list(tokens)].sum())


def test_steps_with_the_cache_equal_one_teacher_forced_pass():
    network, stepped, whole = network_for(0), {}, {}
    target = torch.tensor([[1, 3, 3, 1, 3]])
    logits = network(SOURCE, target, Probe(record=whole))
    drafts = drafts_of(network, Probe(record=stepped))
    for step in range(5):
        assert_close(drafts.next_logits(), logits[:, step])
        for name in ("decoder.1.self.weights", "decoder.1.cross.weights"):
            row = stepped[name][:, :, 0]
            assert_close(row, whole[name][:, :, step, : row.size(-1)])
        drafts.append(target[:, (step + 1) % 5])


@pytest.mark.parametrize("seed", range(6))
def test_a_wide_beam_finds_what_trying_every_sentence_finds(seed):
    network = network_for(seed)
    sentences = [(*body, END) for length in range(3) for body in product([0, 1, 3], repeat=length)]
    sentences += product([0, 1, 3], repeat=3)  # cut off by the limit
    best = max(sentences, key=lambda tokens: log_probability(network, tokens) / len(tokens))
    search = beam_search(drafts_of(network), 64, {END}, limit=3)
    assert search.best.tokens == best
    for node in search.steps[-1]:
        assert node.log_probability == pytest.approx(log_probability(network, node.tokens), abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_beam_of_one_is_greedy(seed):
    network = network_for(seed)
    [written] = generate(drafts_of(network), greedy, {END}, limit=6)
    assert list(beam_search(drafts_of(network), 1, {END}, limit=6).best.tokens) == written


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [
        (Sampling(), [0.1, 0.4, 0.2, 0.3]),
        (Sampling(temperature=0.5), [1 / 30, 16 / 30, 4 / 30, 9 / 30]),
        (Sampling(top_k=2), [0, 4 / 7, 0, 3 / 7]),
        (Sampling(top_k=9), [0.1, 0.4, 0.2, 0.3]),
        (Sampling(top_p=0.75), [0, 4 / 9, 2 / 9, 3 / 9]),
        (Sampling(top_p=0.01), [0, 1, 0, 0]),
        (Sampling(top_k=2, top_p=0.5), [0, 1, 0, 0]),
    ],
)
def test_sampling_on_paper(sampling, expected):
    logits = torch.tensor([0.1, 0.4, 0.2, 0.3]).log()
    assert sampling.probabilities(logits).tolist() == pytest.approx(expected, abs=1e-6)
    draws = torch.cat([sampling(logits[None], step) for step in range(1500)])
    assert (draws.bincount(minlength=4) / 1500).tolist() == pytest.approx(expected, abs=0.04)
