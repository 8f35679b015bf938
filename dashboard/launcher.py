"""Start the dashboard from the `glassformer` command."""

import os
import socket
import sys

import glassformer
from glassformer.errors import InputError

MODEL_VARIABLE = "GLASSFORMER_MODEL"


def launch(port: int | None, open_browser: bool, model: str | None) -> None:
    config: dict[str, object] = {} if open_browser else {"server.headless": True}
    if port is not None:
        _check_free(port)
        config["server.port"] = port
    if model is not None:
        glassformer.load(model)  # so that a download shows here, and a bad name is reported at once
        os.environ[MODEL_VARIABLE] = model

    from . import app

    sys.argv = [app.__file__]  # Streamlit looks for .streamlit/config.toml beside the script
    app.app.run(config=config)


def _check_free(port: int) -> None:
    if not 1 <= port <= 65535:
        raise InputError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"Port {port} is not available: {cause}. Choose another --port, or none.") from error
