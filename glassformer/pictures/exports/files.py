"""Which writer makes which file."""

from .shown import Look, Shown

FORMATS = {
    "html": "text/html",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "png": "image/png",
    "csv": "text/csv",
    "npz": "application/octet-stream",
}


def contents(form: str, shown: Shown, look: Look) -> bytes:
    # Each writer brings a library that the others need not wait for.
    if form == "html":
        from .page import page

        return page(shown, look).encode()
    if form == "csv":
        from .table import table

        return table(shown)
    if form == "npz":
        from .arrays import arrays

        return arrays(shown)
    from .figures import saved

    return saved(shown, look, form)
