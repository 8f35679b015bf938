"""The server, started either way: private by default, and clear when its weights are broken."""

import http.client
import shutil
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.serving import GLASSFORMER, ROOT, free_port, serve, streamlit_run
from glassformer.pretrained.folder import BUNDLED

STREAMLIT = streamlit_run(ROOT / "dashboard" / "app.py")
# Loaded into the server: it notes and stops any attempt to reach past loopback.
GUARD = """
import os, sys
def guard(event, arguments):
    address = {"socket.connect": arguments[1:2], "socket.getaddrinfo": arguments[:1]}.get(event)
    if address and "127.0.0.1" not in str(address):
        open(os.environ["ATTEMPTS"], "a").write(str(arguments))
        raise OSError("blocked")
sys.addaudithook(guard)
open(f"{os.environ['ATTEMPTS']}-guarded-{os.getpid()}", "w").close()
"""


def socket_status(server, origin, host):
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Origin": origin, "Host": host}
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)
    connection.request("GET", "/_stcore/stream", headers=headers)
    return connection.getresponse().status


@pytest.mark.parametrize("command", [GLASSFORMER, STREAMLIT], ids=["glassformer", "streamlit run"])
def test_it_stays_on_this_machine(visit, command, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(GUARD)
    monkeypatch.chdir(tmp_path)
    attempts = tmp_path / "attempts"
    with serve(command, environment={"PYTHONPATH": str(tmp_path), "ATTEMPTS": str(attempts)}) as server:
        expect(visit(server.url).get_by_test_id("head-grid")).to_be_visible()
        sockets = psutil.Process(server.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        here = f"127.0.0.1:{server.port}"
        assert socket_status(server, server.url, here) == 101
        assert socket_status(server, "http://other.example", here) == 403
        assert socket_status(server, "http://other.example", "other.example") == 403
    assert (tmp_path / f"attempts-guarded-{server.pid}").exists()
    assert not attempts.exists()


def test_no_other_address_is_served_outside_a_class():
    command = [
        sys.executable,
        *streamlit_run(ROOT / "dashboard" / "app.py", "--server.address=127.0.0.2"),
        str(free_port()),
    ]
    assert "--classroom" in subprocess.run(command, capture_output=True, text=True, timeout=60).stderr


def test_the_window_stops_its_server_when_closed(tmp_path):
    """With a stand-in for pywebview, whose window closes once it has fetched the page."""
    (tmp_path / "webview.py").write_text(
        "import http.client\nsettings, urls = {}, []\n"
        "def create_window(title, url, **options): urls.append(url)\n"
        "def start():\n"
        "    connection = http.client.HTTPConnection(urls[0].removeprefix('http://'))\n"
        "    connection.request('GET', '/')\n"
        "    print('status', connection.getresponse().status)\n"
    )
    port = free_port()
    command = [sys.executable, "-m", "glassformer", "--window", "--port", str(port)]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=90, check=True)
    assert "status 200" in ended.stdout
    with pytest.raises(ConnectionRefusedError):
        http.client.HTTPConnection("127.0.0.1", port).connect()


def test_heads_change_without_the_server_and_the_view_outlives_it(visit):
    with serve(GLASSFORMER) as first:
        page = visit(first.url, text="Good night.", kind="decoder", layer=1, head=3)
        other = visit(first.url)
        for each in (page, other):
            expect(each.get_by_test_id("head-grid")).to_be_visible()
    other.locator('[data-layer="0"][data-head="1"]').dispatch_event("click")
    expect(other.get_by_test_id("head-name")).to_have_text("Layer 0, head 1")
    with serve(GLASSFORMER, first.port):
        box = page.get_by_role("textbox").first
        expect(box).to_be_disabled()
        expect(box).to_be_enabled(timeout=90_000)
        expect(box).to_have_value("Good night.")
        page.wait_for_timeout(3000)
        box.fill("Good day.")
        box.press("Enter")
        expect(page.get_by_test_id("head-grid")).to_have_attribute("data-text", "Good day.")
        expect(page.get_by_test_id("head-name")).to_have_text("Layer 1, head 3")


def test_damaged_weights_get_a_message_and_the_text_is_kept(visit, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"not weights")
    with serve(STREAMLIT, environment={"GLASSFORMER_MODEL": str(folder)}) as server:
        page = visit(server.url, text="Keep me.")
        expect(page.get_by_test_id("stAlert")).to_contain_text("model.safetensors is damaged")
        expect(page.get_by_role("textbox")).to_have_value("Keep me.")
        shutil.copy(BUNDLED / "model.safetensors", folder)
        page.reload()
        expect(page.get_by_test_id("head-grid")).to_have_attribute("data-text", "Keep me.")
