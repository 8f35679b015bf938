"""A run carries its request, so whatever runs the model again drops nothing of it."""

import pandas as pd
import pytest
import torch
from torch.testing import assert_close

from glassformer import InputError, Switches

TEXT = "The dog bit the man."
NO_POSITIONS = {"encoder.embedding.positions": torch.zeros_like}


def test_a_batch_keeps_its_runs_edits(model):
    edited = model.run(TEXT, edits=NO_POSITIONS)
    [again] = model.together([edited])
    assert not again["encoder.embedding.positions"].any()
    assert_close(again.attention("cross"), edited.attention("cross"), atol=1e-4, rtol=0)
    with pytest.raises(InputError, match="same edits and switches"):
        model.together([edited, model.run(TEXT)])


def test_a_batch_that_is_called_shuffled_is_shuffled(model):
    shuffle, plain = Switches(["order"]), model.run(TEXT)
    [again] = model.together([plain], switches=shuffle)
    assert again.source_ids == model.run(TEXT, switches=shuffle).source_ids != plain.source_ids
    assert model.together([again], switches=Switches())[0].source_ids == plain.source_ids


def test_a_ranking_keeps_its_runs_edits(model):
    edits = {"encoder.embedding.positions": torch.zeros_like, "decoder.embedding.positions": torch.zeros_like}
    edited, switched, plain = (
        model.rank_heads(model.run(TEXT, max_new_tokens=6, **options))
        .set_index(["kind", "layer", "head"])
        .loss
        for options in ({"edits": edits}, {"switches": Switches(["positions"])}, {})
    )
    pd.testing.assert_series_equal(edited.sort_index(), switched.sort_index(), atol=1e-4)
    assert (edited - plain).abs().max() > 0.01


def test_a_trace_has_the_gradients_that_a_nudge_finds(each):
    run = each.run("the cat sat", max_new_tokens=2)
    name = f"{run.kinds[0]}.0.input"

    def traced(**options):
        tensors = each.trace(run.source_ids, run.target_ids, **options)
        return tensors, tensors["logits"][0, -1].log_softmax(dim=-1)[5]

    tensors, score = traced()
    assert_close(tensors["logits"][0], run.logits, atol=1e-3, rtol=1e-3)
    assert_close(tensors[name], tensors[f"{run.kinds[0]}.embedding.output"])
    [gradient] = torch.autograd.grad(score, tensors[name])
    nudge = 0.005 * tensors[name].detach().std() * gradient / gradient.norm()
    up, down = (traced(edits={name: lambda x, sign=sign: x + sign * nudge})[1].detach() for sign in (1, -1))
    assert float(up - down) / 2 == pytest.approx(float((gradient * nudge).sum()), rel=0.05)
