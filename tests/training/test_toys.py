import pytest
import torch

from glassformer.core import original_transformer
from glassformer.training import toys
from glassformer.training.losses import misalignment


def test_copying_is_learnt_and_its_attention_goes_from_noise_to_a_diagonal():
    first, *_, last = toys.learn("copy")
    assert first["accuracy"] < 0.3 < 0.95 < last["accuracy"]
    assert torch.tensor(first["attention"]).diag().mean() < 0.3
    assert torch.tensor(last["attention"]).argmax(dim=1).tolist() == list(range(toys.LENGTH))


@pytest.mark.parametrize("lacking", ["warm_up", "label_smoothing", "clipping", "residuals", "positions"])
def test_each_variant_changes_the_training(lacking):
    def losses(variant):
        reports = toys.learn("sort", variant)
        return [step["loss"] for _ in range(3) for step in next(reports)["steps"]]

    assert losses("nothing") == losses("nothing") != losses(lacking)


def test_the_race_is_between_equals(monkeypatch):
    monkeypatch.setattr(toys, "RACE_LENGTHS", (3,))
    transformer, lstm = toys.race("reverse")
    assert transformer["weights"] == toys.size_of(original_transformer(toys.SHAPE, toys.PAD))
    assert lstm["weights"] == pytest.approx(transformer["weights"], rel=0.02)
    assert min(transformer["accuracy"], lstm["accuracy"]) > 0.9


def test_the_alignment_loss_on_paper():
    weights = torch.tensor([[0.5, 0.5], [0.25, 0.75], [0.9, 0.1]])
    aligned = torch.tensor([[1.0, 0.2], [0.2, 0], [0, 0]])
    expected = -(torch.tensor(0.6).log() + 0.2 * torch.tensor(0.25).log()) / 1.2
    assert float(misalignment(weights.log(), aligned)) == pytest.approx(float(expected), abs=1e-4)


def test_a_head_that_is_sure_and_wrong_still_learns():
    scores = torch.tensor([[200.0, 0.0, -torch.inf]], requires_grad=True)
    misalignment(scores, torch.tensor([[0.0, 1.0, 0.0]])).backward()
    assert scores.grad.tolist() == [[1.0, -1.0, 0.0]]  # softmax, less the target
