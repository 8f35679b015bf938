"""Chat templates, rendered as `transformers` renders them. The sandbox lets one do nothing but write text."""

import json
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from glassformer.errors import InputError

from .sources import Folder

FILE = "chat_template.jinja"


class _Generation(Extension):
    """{% generation %} marks the assistant's words for training, and changes no text."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        next(parser.stream)
        return nodes.Scope(parser.parse_statements(("name:endgeneration",), drop_needle=True))


def _raise_exception(message: str) -> NoReturn:
    raise TemplateError(message)


SANDBOX = ImmutableSandboxedEnvironment(
    trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
)
SANDBOX.filters["tojson"] = partial(json.dumps, ensure_ascii=False)  # Jinja's own escapes for HTML
SANDBOX.globals["raise_exception"] = _raise_exception
SANDBOX.globals["strftime_now"] = lambda pattern: datetime.now().strftime(pattern)


def find_template(source: Folder, settings: Mapping[str, Any]) -> str | None:
    if source.find(FILE):
        with source.reading(FILE) as path:
            return path.read_text("utf-8")
    stated = settings.get("chat_template")
    if isinstance(stated, list):
        stated = {each["name"]: each["template"] for each in stated}
    return stated.get("default") if isinstance(stated, dict) else stated


def render(template: str, message: str, named_tokens: Mapping[str, str]) -> str:
    """A conversation of one message from the user, up to where the answer begins."""
    messages = [{"role": "user", "content": message}]
    try:
        return SANDBOX.from_string(template).render(
            named_tokens, messages=messages, add_generation_prompt=True, tools=None, documents=None
        )
    except Exception as error:  # a template is a program, and can fail in any way
        raise InputError(f"This model's chat template cannot be used ({error}).", "template") from error
