"""Where the server can be reached."""

import socket
import time
from subprocess import Popen

import psutil

from ..classroom.room import classroom

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


def own_link(address: str, port: int) -> str:
    """For the person who started the server."""
    room = classroom()
    return f"http://{LOOPBACK if address == EVERYWHERE else address}:{port}" + (
        f"/lecturer/{room.secret}" if room else ""
    )


def has_started(server: Popen[bytes], port: int) -> bool:
    """Wait until a server's process listens on loopback, or ends."""
    while server.poll() is None:
        with socket.socket() as client:
            if client.connect_ex((LOOPBACK, port)) == 0:
                return True
        time.sleep(0.02)
    return False


def network_addresses() -> list[str]:
    """This machine's own, from its interfaces; nothing is sent. Wi-Fi and cables come before virtual ones."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (not name.lower().startswith(("en", "eth", "wl", "wi-fi", "以太网")), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return [address for _, address in sorted(found)]
