"""One server for all three APIs, at the paths of every provider."""

import json
import re
import ssl
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from . import chat, messages, responses
from .exchange import Counts, Model, Refused, Says
from .prompt_cache import PromptCache

_APIS = {"chat/completions": ("chat", chat), "responses": ("responses", responses), "messages": ("messages", messages)}
_ROUTE = re.compile(
    r"(?:/v1|/api/v1|/v1beta/openai|/openai/v1)/(?P<path>chat/completions|responses|messages)"
    r"|/openai/deployments/(?P<deployment>[^/]+)/chat/completions\?api-version=[\w-]+"
)


def four_characters_each(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


class Service(ThreadingHTTPServer):
    request_queue_size = 256
    key = "sk-stand-in"

    def __init__(self, certificate=None, tokenise=four_characters_each, latency=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self.server_port
        self.root = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        self.url = f"{self.root}/v1"
        self.needs_key = bool(certificate)
        self.models = {}
        self.received = []
        """The path and the body of every request."""
        self.answered = []
        """What was asked and counted, apart from the checks before a batch."""
        self._tokenise = tokenise
        self._latency = latency
        self._cache = PromptCache(tokenise)
        self._signed = {}
        self._numbers = count()
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # a client that does not trust the certificate hangs up

    def model(self, name, replies="Hello.", **traits):
        """`replies` is a function of what is asked, or one reply, or a list whose last repeats."""
        if not callable(replies):
            left = replies if isinstance(replies, list) else [replies]
            replies = lambda _: left.pop(0) if len(left) > 1 else left[0]  # noqa: E731
        self.models[name] = Model(replies, **traits)
        return f"{name}@{self.url}"

    def asked_of(self, name):
        return [asked for asked, _ in self.answered if asked.body["model"] == name]

    def counted(self, what):
        return sum(getattr(counts, what) for _, counts in self.answered)

    def reply_to(self, path, headers, body):
        """The reply's body and headers. Raises Refused."""
        self.received.append((path, body))
        model, (api, wire) = self._route(path, headers, body)
        if model.refuses_all:
            raise model.refuses_all
        if not model.takes_breakpoints and "prompt_cache_" in json.dumps(body):
            raise Refused.by_openai("prompt_cache_breakpoint is not supported on this model")
        asked = wire.read(body, model, self._signed)
        if api != "messages" and model.maker == "openai" and (asked.cap or 16) < 16:
            raise Refused.by_openai("Expected a value >= 16.", code="integer_below_min_value")
        total, cached, written, openings = self._cache.look_up(asked, model)
        limits = model.bucket.take(total) if model.bucket else {}
        says = self._says(asked, model)
        time.sleep(self._latency)
        output = len(self._tokenise(says.text + json.dumps(says.calls)[1:-1]))
        counts = Counts(total, cached, written, min(model.thinks, asked.cap or model.thinks), output)
        if asked.cap and model.thinks + output > asked.cap:
            if model.cap_is_an_error:
                raise Refused.by_openai("Could not finish the message because the model output limit was reached.")
            says = Says(finish="cut_off")
            counts = replace(counts, output=asked.cap - counts.thought)
        self._cache.keep(openings)
        if not asked.is_probe:
            self.answered.append((asked, counts))
        return wire.write(says, asked, model, counts, self._sign), limits

    def _route(self, path, headers, body):
        if not (route := _ROUTE.fullmatch(path)):
            raise Refused(404, {"error": {"code": "404", "message": "Resource not found"}})
        given = headers["api-key"] if route["deployment"] else headers.get("Authorization", "").removeprefix("Bearer ")
        if self.needs_key and given != self.key:
            raise Refused.by_openai(f"Incorrect API key provided: {given}.", 401, code="invalid_api_key")
        if not (model := self.models.get(name := route["deployment"] or body["model"])):
            raise Refused.by_openai(f"The model `{name}` does not exist.", 404, code="model_not_found")
        api, wire = _APIS[route["path"] or "chat/completions"]
        if api not in model.apis:
            if model.apis == ("responses",):
                raise Refused.by_openai("This model is only supported in v1/responses.", 404, param="model")
            raise Refused(404, "Not Found")
        return model, (api, wire)

    def _says(self, asked, model):
        reply = "OK" if asked.is_probe else model.replies(asked)
        if isinstance(reply, Refused):
            raise reply
        return Says(reply) if isinstance(reply, str) else reply

    def _sign(self, bound_to=None):
        signature = f"signed_{next(self._numbers)}"
        self._signed[signature] = bound_to
        return signature


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        model = self.server.models.get(self.path.removeprefix("/v1/models/"))
        self._send(200 if model else 404, {"shutdown_date": model and model.shutdown}, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            self._send(200, *self.server.reply_to(self.path, self.headers, body))
        except Refused as refused:
            self._send(refused.status, refused.body, refused.headers)

    def _send(self, status, body, headers):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Type": "application/json", "Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
