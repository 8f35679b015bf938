"""The switches that are on, in words. Every page shows them."""

from glassformer.core import Switches

from .wording import Wording

NAMED = 3  # more heads than this are counted


def switch_tags(switches: Switches, say: Wording) -> list[str]:
    tags = [say(f"without.{part}") for part in switches.without]
    for name, heads in (("off", switches.off), ("uniform", switches.uniform)):
        if len(heads) > NAMED:
            tags.append(say(f"switch.{name}_many", count=len(heads)))
        else:
            tags += [
                say(f"switch.{name}", kind=say(f"kind.{kind}"), layer=layer, head=head)
                for kind, layer, head in heads
            ]
    sizes = {"cut": len(switches.cut), "window": switches.window, "blocks": switches.blocks}
    return tags + [say(f"switch.{name}", count=count) for name, count in sizes.items() if count]
