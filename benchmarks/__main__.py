"""Run: python -m benchmarks [PART ...]. It needs npm, and `pip install ".[dev,benchmarks]"`."""

import argparse
from importlib import import_module

PARTS = {
    "viewers": "viewers.main",
    "decoding": "decoding.main",
    "loading": "decoding.loading",
    "opening": "features.opening",
    "pages": "features.pages",
    "scripts": "features.scripts",
    "classroom": "crowd.classroom",
    "memory": "crowd.memory",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
wanted = parser.parse_args().parts or PARTS
if unknown := set(wanted) - PARTS.keys():
    parser.error(f"there is no part {min(unknown)}")
for part in wanted:
    module, function = PARTS[part].split(".")
    print(f"== {part}", flush=True)
    getattr(import_module(f".{module}", __package__), function)()
