"""Joins ES modules into one, since a component, a notebook and a saved page each take a single text.

Each file keeps its own scope. Only named imports of relative files are known, and exported declarations.
"""

import re
from pathlib import Path

IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "(\.[\w./]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:function|const) (\w+))", re.MULTILINE)


def linked(entry: Path) -> str:
    """One module that imports nothing, and has the exports of `entry`."""
    done: dict[str, str] = {}  # each file comes after those that it imports

    def with_imports(path: Path) -> str:
        def take(found: re.Match[str]) -> str:
            return f'const {found[1]} = modules["{add(path.parent / found[2])}"];'

        return IMPORT.sub(take, path.read_text("utf-8"))

    def add(path: Path) -> str:
        name = path.resolve().relative_to(entry.parent.resolve()).as_posix()
        if name not in done:
            source = with_imports(path)
            body, exports = EXPORT.sub("", source), ", ".join(EXPORT.findall(source))
            done[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
        return name

    main = with_imports(entry)
    # With a name, a stack trace does not spell out a Blob's or a data URL's address.
    return "\n".join(["const modules = {};", *done.values(), main, "//# sourceURL=glassformer-canvas.js\n"])
