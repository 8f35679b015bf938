"""The commands `evaluate` and `roles`."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from glassformer.errors import InputError
from glassformer.model import Model, load
from glassformer.pretrained import Finding, folder, save_findings
from glassformer.training import head_survey
from glassformer.training.evaluation import alignment_scores, translation_scores

from .notes import pairs_in


def _two_way(name: str | Path | None) -> Model:
    model = load(name)
    if not model.languages:
        raise InputError(
            f"This command is for our own two-way translators, and that is a {model.family} model."
        )
    return model


def evaluate(arguments: Namespace) -> None:
    model = _two_way(arguments.model)
    pairs = pairs_in(arguments.file, model.languages, arguments.encoding, arguments.columns)
    dictionary = arguments.dictionary and pairs_in(arguments.dictionary, model.languages, arguments.encoding)
    print(translation_scores(model, pairs, arguments.beam, arguments.untidy).round(1).to_string(index=False))
    if dictionary:
        table = alignment_scores(model, pairs, dictionary)
        if table.empty:
            raise InputError(f"No word pair of {arguments.dictionary} stands in {arguments.file}.")
        print(f"\n{table.round(1).to_string(index=False)}")


def roles(arguments: Namespace) -> None:
    path = folder.find(arguments.model)
    model, encoding = _two_way(path), arguments.encoding
    corpora = [(file.stem, list(head_survey.read_treebank(file, encoding))) for file in arguments.treebanks]
    corpora += [(file.stem, list(head_survey.read_pronouns(file, encoding))) for file in arguments.pronouns]
    findings: list[Finding] = []
    if arguments.alignment:
        pairs, dictionary = (pairs_in(file, model.languages, encoding) for file in arguments.alignment)
        findings += head_survey.survey_alignment(model, arguments.alignment[0].stem, pairs, dictionary)
    for name, sentences in corpora:
        findings += head_survey.survey_sentences(model, name, sentences)
    if not findings:
        least = 2 * head_survey.LEAST_CASES
        raise InputError(
            f"Give --treebanks, --pronouns or --alignment, with at least {least} cases of a role."
        )
    save_findings(findings, path)
    print(pd.DataFrame(findings).round(2).to_string(index=False))
