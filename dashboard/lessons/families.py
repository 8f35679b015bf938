"""BERT, GPT and T5 side by side: each itself if it is on this computer, or else our model's like part."""

from dataclasses import replace

from glassformer import InputError, Run
from glassformer.pictures.badges import clearest_head
from glassformer.pictures.maps import head_maps
from glassformer.pictures.panels import Map
from glassformer.running.request import Request

from ..state.catalogue import title
from ..state.session import Session

# The kind of attention that each stands for, the checkpoints that would do, and the task to give them.
FAMILIES = {
    "encoder": (["google-bert/bert-base-uncased", "google-bert/bert-base-chinese"], ""),
    "decoder": (["distilbert/distilgpt2", "openai-community/gpt2"], ""),
    "cross": (["google-t5/t5-small"], "translate English to German: "),
}


def family_maps(session: Session, own: Run) -> list[Map]:
    say, maps = session.say, []
    for kind, (names, task) in FAMILIES.items():
        run, footer = own, say("tour.stand_in")
        for name in names:
            try:
                other = session.access.load(name).run(
                    Request(task + own.text, max_new_tokens=20 if task else 0)
                )
            except InputError:
                continue
            if not other.foreign:
                run, footer = other, title(name)
                break
        layer, head = clearest_head(run, kind)
        [found] = head_maps(run, replace(session.selection, kind=kind, layer=layer, head=head, mean=0), say)
        maps.append(replace(found, title=say(f"tour.family_{kind}"), footer=f"{footer} · {found.title}"))
    return maps
