import shutil

import pytest
import torch

import glassformer
from glassformer.core.analysis.roles import Case, contest, simple_roles
from glassformer.pretrained.folder import BUNDLED
from glassformer.training import head_survey
from glassformer.training.evaluation import dictionary_links, positions_of


def test_roles_on_paper():
    eye = torch.eye(4)
    heads = [eye[[0, 0, 1, 2]], eye[[1, 2, 3, 0]], eye, eye[[3, 3, 3, 3]], torch.full((4, 4), 0.25)]
    sinks = torch.tensor([False, False, False, True])
    roles = simple_roles(torch.stack(heads)[None], torch.ones(4, 4, dtype=torch.bool), sinks, True)
    assert [(role.name, role.head, round(role.score, 4), role.baseline) for role in roles] == [
        ("previous", 0, 1, 0.25),
        ("next", 1, 1, 0.25),
        ("itself", 2, 1, 0.25),
        ("sink", 3, 1, 0.25),
        ("broad", 4, 1, 1),
    ]


def test_what_the_mask_forces_earns_no_role():
    mask = torch.ones(3, 3).tril()
    even = (mask / mask.sum(-1, keepdim=True))[None, None]
    roles = simple_roles(even, mask.bool(), torch.tensor([True, False, False]), True)
    assert [role.name for role in roles] == ["broad"]


def cases(offsets):
    """Head 0 always looks one to the left; head 1 always finds the right key."""
    return [Case(q, [q + offset], torch.tensor([[q - 1, q + offset]])) for q, offset in enumerate(offsets, 5)]


def test_a_head_must_beat_the_best_fixed_offset():
    role, wins = contest("obj", cases([-1, -1, 2, 3] * 10), cases([-1, 2, -1, 3] * 10))
    assert (role.head, role.score, role.baseline, wins) == (1, 1, 0.5, True)
    role, wins = contest("det", cases([-1] * 40), cases([-1] * 40))
    assert (role.score, role.baseline, wins) == (1, 1, False)


def test_dictionary_links_are_unambiguous():
    dictionary = [("to read", "读"), ("book", "书"), ("library", "图书馆"), ("cat", "猫")]
    pair = ("Cats read a book in the library, cat.", "猫在图书馆读书。")
    assert list(dictionary_links([pair], dictionary)) == [(pair, [("read", "读"), ("library", "图书馆")])]


def test_a_word_is_found_whole(model):
    run = model.run("I already read it.")
    assert [run.source_tokens[i] for i in positions_of("read", run.source_ids, model.tokenizer)] == ["read"]


def test_labelled_words_are_matched_to_their_tokens(model, tmp_path):
    path = tmp_path / "pronouns.tsv"
    path.write_text("x\tI saw [the zookeeper] 🐱 and [he] left.\n", "utf-8")
    [sentence] = head_survey.read_pronouns(path, "utf-8")
    assert sentence.links == [("pronoun", 6, range(2, 4))]
    run = model.run(sentence.text)
    tokens = head_survey._tokens_of_words(sentence.words, run.source_ids, model.tokenizer)
    for index, word in enumerate(sentence.words):
        assert model.tokenizer.decode([run.source_ids[i] for i in tokens[index]]) == word.strip()


def test_the_roles_command_stores_what_it_measures(cli, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    words = [("The", 2, "det"), ("cat", 3, "nsubj"), ("sleeps", 0, "root")]
    rows = "".join(
        f"{i}\t{form}\t_\t_\t_\t_\t{head}\t{role}\t_\t_\n" for i, (form, head, role) in enumerate(words, 1)
    )
    (tmp_path / "tiny.conllu").write_text(f"# text = The cat sleeps\n{rows}\n" * 40)
    cli("roles", folder, "--treebanks", tmp_path / "tiny.conllu")
    findings = glassformer.load(folder).findings
    # One sentence over and over: a fixed offset is always right, so no head can beat it.
    summary = [(f.role, f.kind, f.cases, f.baseline, f.beats_baseline) for f in findings]
    assert summary == [("det", "encoder", 20, 1, False), ("nsubj", "encoder", 20, 1, False)]
    with pytest.raises(SystemExit, match="at least 40"):
        cli("roles", folder)


def test_a_corpus_that_takes_turns_does_not_fool_the_baseline():
    alternating = [[Case(9, [number % 2 * 4], torch.tensor([[4]]))] for number in range(400)]
    [finding] = head_survey._finding("pronoun", "turns", "encoder", "en", alternating)
    assert finding.baseline == pytest.approx(0.5, abs=0.1)
    assert not finding.beats_baseline
