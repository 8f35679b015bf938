"""From a request's texts to the token ids that the model is given."""

from glassformer.errors import InputError
from glassformer.pretrained import Pretrained, Prompt

from .checks import check_length, check_text, check_type
from .request import Request
from .switching import altered


def read_prompt(model: Pretrained, request: Request) -> Prompt:
    text, pair, to = request.text, request.pair, request.to
    check_type("to", to, str | None, "a language's code")
    for name in ("to", "pair", "chat"):
        if getattr(request, name) and name not in model.tokenizer.options:
            raise InputError(f"This {model.family} model has no use for `{name}`.")
    if to and to not in model.languages:
        raise InputError(f"This model cannot write {to!r}. Choose from: {', '.join(model.languages)}.")
    for part in (text, pair) if pair else (text,):
        check_text(part, "source", model.max_tokens)
    prompt = model.tokenizer.read(text, to, pair, request.chat)
    check_length(max(len(prompt.source), len(prompt.start)), "source", model.max_tokens)
    return altered(prompt, request.switches, model)


def read_target(model: Pretrained, target: str, prompt: Prompt) -> list[int]:
    check_text(target, "target", model.max_tokens)
    tokens = model.tokenizer.target(target)
    check_length(len(tokens) + (0 if prompt.source else len(prompt.start)), "target", model.max_tokens)
    return tokens


def by_sentence(model: Pretrained, request: Request) -> list[Request]:
    """A request for each passage that is best translated alone, into the language of the whole."""
    check_text(request.text, "source", model.max_tokens)
    parts = model.tokenizer.parts(request.text)
    if len(parts) < 2 or request.target is not None:
        return [request]
    to = request.to or model.tokenizer.read(request.text).target_language
    # Unless a language was asked for, a sentence that is plainly in the other one goes the other way.
    is_other = [bool(to and not request.to and model.tokenizer.is_wholly_in(part, to)) for part in parts]
    return [
        request.for_text(part, None if other else to) for part, other in zip(parts, is_other, strict=True)
    ]
