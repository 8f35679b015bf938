"""The models and runs that one visitor may have."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from glassformer import InputError, Model, Run
from glassformer.pretrained import BUNDLED_NAME
from glassformer.running.prompts import read_prompt
from glassformer.running.request import Request
from glassformer.running.switching import NO_SWITCHES

from ..classroom.room import STUDENT_TOKENS, Classroom
from .models import MODELS_KEPT, Loaded, default_name, loaded
from .validity import second_side
from .view import View


@dataclass(frozen=True)
class Access:
    room: Classroom | None = None
    is_lecturer: bool = True  # as everyone is, outside a class
    is_led: bool = False

    @property
    def is_limited(self) -> bool:
        """The lecturer has had a follower's work done."""
        return not self.is_lecturer and not self.is_led

    def load(self, name: str) -> Loaded:
        """A student has the models that the lecturer opened, and learns nothing of any other."""
        if not self.room or name in (default_name(), BUNDLED_NAME):
            return loaded(name)
        opened = self.room.board.models
        if not self.is_lecturer and name not in opened:
            raise InputError("In a class, only the lecturer can open a model.", "lecturers_model")
        model = loaded(name)
        if self.is_lecturer and name not in opened:
            self.room.post(models=[*opened, name][-MODELS_KEPT:])
        return model

    def runs(self, view: View, on_token: Callable[[str], object] | None = None) -> list[Run]:
        """One for each sentence."""
        on = self.load(view.input.model)
        if self.is_limited:
            _check_student_length(view.request(on.model), on.model)
        requests = view.requests(on.model)
        return [on.run(request, on_token if len(requests) == 1 else None) for request in requests]

    def second_side(self, view: View) -> View:
        other = self.load(view.second.model2 or view.input.model)
        return second_side(view, other.name, other.model)

    def shown(self, view: View) -> Run:
        """Of a paragraph, the sentence that is drawn."""
        runs = self.runs(view)
        return runs[min(view.input.part, len(runs) - 1)]


def _check_student_length(request: Request, model: Model) -> None:
    prompt, target = read_prompt(model, replace(request, switches=NO_SWITCHES)), request.target or ""
    if max(len(prompt.source), len(prompt.start)) > STUDENT_TOKENS:
        raise InputError("This text is too long for a class.", "long_source", limit=STUDENT_TOKENS)
    is_huge = len(target) > 20 * STUDENT_TOKENS  # and not worth tokenizing
    if target and (is_huge or len(model.tokenizer.target(target)) > STUDENT_TOKENS):
        raise InputError("This output is too long for a class.", "long_target", limit=STUDENT_TOKENS)
