"""One codec for each API. It turns typed messages into a request's body, and the reply's body back."""

from ..messages import Api
from .anthropic_messages import AnthropicMessages
from .chat_completions import ChatCompletions
from .codec import Codec
from .responses import Responses

CODECS: dict[Api, Codec] = {codec.api: codec for codec in (ChatCompletions(), Responses(), AnthropicMessages())}
