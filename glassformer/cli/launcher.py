"""Start the dashboard from the `glassformer` command."""

import os
import socket
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psutil
import segno

import glassformer
from glassformer.dashboard import (
    EVERYWHERE,
    FOLDER_VARIABLE,
    LOOPBACK,
    MODEL_VARIABLE,
    URL_VARIABLE,
    network_addresses,
    own_link,
)
from glassformer.errors import InputError

from .window import open_window

USUAL_PORTS = range(8501, 8601)


def launch(options: Namespace) -> None:
    if not options.classroom and (options.address or options.url or options.class_folder):
        raise InputError("--address, --url and --class-folder go with --classroom.")
    if options.classroom and options.window:
        raise InputError("Choose either --classroom or --window.")
    address = options.address or (EVERYWHERE if options.classroom else LOOPBACK)
    port = _free_port(address, options.port)
    # On Linux, torch's idle threads spin for milliseconds, on cores that the browser needs for drawing.
    os.environ.setdefault("GOMP_SPINCOUNT", "5000")
    if options.classroom:
        # Torch's threads wait for each other, so one that shares its core with the pages holds up all.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (psutil.cpu_count(logical=False) or 1) - 1)))
    if options.model is not None:
        glassformer.load(options.model)  # so that a download shows here, and a bad name is reported at once
        os.environ[MODEL_VARIABLE] = options.model
    if options.window:
        open_window(port)
        return
    config: dict[str, object] = {"server.address": address, "server.port": port}
    config |= {"server.headless": True} if options.no_browser else {}
    with TemporaryDirectory() as scratch:
        if options.classroom:
            hosts = network_addresses() if address == EVERYWHERE else [address]
            url = _open_class(options.class_folder or Path(scratch), options.url, hosts, port)
            print(f"The lecturer's link, which is secret: {own_link(address, port)}", flush=True)
            allowed = [LOOPBACK, "localhost", *hosts, str(urlsplit(url).hostname)]
            config |= {"server.allowedHosts": allowed, "logger.hideWelcomeMessage": True}

        app = import_module("glassformer.dashboard.app")
        sys.argv = [str(app.__file__)]  # Streamlit looks for .streamlit/config.toml beside the script
        app.app.run(config=config)


def _open_class(folder: Path, url: str | None, hosts: list[str], port: int) -> str:
    """-> the students' address"""
    if not url and not hosts:
        raise InputError("This computer is on no network. Join the class's Wi-Fi, or start a hotspot.")
    others = [] if url else [f"http://{host}:{port}" for host in hosts[1:]]
    url = url or f"http://{hosts[0]}:{port}"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise InputError(f"--url must be like https://class.example.edu, with no path, unlike {url}.")
    os.environ.update({FOLDER_VARIABLE: str(folder.resolve()), URL_VARIABLE: url})
    segno.make(url).terminal(compact=True)
    print(f"Students open: {url}" + f" (on other networks: {', '.join(others)})" * bool(others))
    return url


def _free_port(address: str, wanted: int | None) -> int:
    if wanted is not None and not 1 <= wanted <= 65535:
        raise InputError(f"--port must be from 1 to 65535, not {wanted}.")
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            with socket.socket() as trial:  # it never listens, or it would pass for the server
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
                trial.bind((address, port))
        except OSError as error:
            cause = error.strerror
        else:
            return port
    raise InputError(f"Port {port} is not available: {cause}. Choose another --port.")
