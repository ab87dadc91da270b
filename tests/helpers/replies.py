"""Reading a reply's body as mmtau does."""

from mmtau.models.apis import CODECS
from mmtau.models.protocols import NO_TOOLS
from mmtau.models.replies import read_reply


def read(api, body, offer=NO_TOOLS):
    return read_reply(CODECS[api].decode(body, "call"), offer, "call")


def chat_reply(text, offer):
    return read("chat", {"choices": [{"message": {"content": text}}]}, offer)
