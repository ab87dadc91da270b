"""Reading a reply's body as mmtau does."""

from mmtau.models.apis import CODECS
from mmtau.models.protocols import NO_TOOLS
from mmtau.models.replies import read_reply


def read(api, body, tool_config=NO_TOOLS):
    return read_reply(CODECS[api].decode(body, "call"), tool_config, "call")


def chat_reply(text, tool_config):
    return read("chat", {"choices": [{"message": {"content": text}}]}, tool_config)
