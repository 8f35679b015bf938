"""A real Streamlit session without a browser, so that forty can run at once."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

MENUS = ("tour", "diagram")  # scenes that only lead to pictures


@dataclass
class Answer:
    scenes: list[dict[str, Any]] = field(default_factory=list)
    charts: int = 0
    html: str = ""  # the output line
    is_asking: bool = False  # a stop of the tour shows its question
    is_working: bool = False  # long work shows its progress
    alerts: list[str] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)

    @property
    def has_picture(self) -> bool:
        return self.charts > 0 or any(scene["type"] not in MENUS for scene in self.scenes)


@dataclass
class Visitor:
    socket: ClientConnection
    query: str = ""
    box: str = ""  # the sentence box's id

    async def open(self, **link: object) -> Answer:
        self.query = urlencode(link)
        while (answer := await self._rerun(BackMsg())).is_working:
            await asyncio.sleep(0.3)
        return answer

    async def type(self, text: str) -> Answer:
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(id=self.box, string_value=text)
        return await self._rerun(message)

    async def _rerun(self, message: BackMsg) -> Answer:
        message.rerun_script.query_string = self.query
        await self.socket.send(message.SerializeToString())
        answer = Answer()
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv(decode=False))
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            elif (
                reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN
            ):
                return answer
            answer.is_asking |= reply.delta.add_block.id.endswith("-question")
            element = reply.delta.new_element
            match element.WhichOneof("type"):
                case "text_input" if element.text_input.id.endswith("-text"):
                    self.box = element.text_input.id
                case "bidi_component":
                    answer.scenes.append(json.loads(element.bidi_component.json))
                case "plotly_chart":
                    answer.charts += 1
                case "html" if element.html.body.startswith('<div class="translation">'):
                    answer.html = element.html.body
                case "progress":
                    answer.is_working = True
                case "alert":
                    answer.alerts.append(element.alert.body)
                case "exception":
                    answer.exceptions.append(
                        "\n".join([element.exception.message, *element.exception.stack_trace])
                    )


@asynccontextmanager
async def visiting(url: str) -> AsyncIterator[Visitor]:
    stream = f"{url.replace('http', 'ws')}/_stcore/stream"
    async with connect(stream, max_size=None, proxy=None, open_timeout=60, ping_interval=None) as socket:
        yield Visitor(socket)
