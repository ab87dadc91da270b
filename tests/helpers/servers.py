"""Model servers on loopback: a fake one for exact replies and faults, and real Ollama and llama.cpp."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from . import unavailable

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template has no tools.
TEMPLATE = """{{ if .Tools }}<|im_start|>system
Tools: {{ range .Tools }}{{ .Function.Name }} {{ end }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""


@dataclass
class Refusal:
    status: int
    message: str = "refused"
    retry_after_ms: float = 1


@dataclass
class Silence:
    """No answer for this long, and then the connection is dropped."""

    seconds: float = 0


def tool_call(name, arguments, **message):
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    call = {"id": "call_1", "type": "function", "function": {"name": name, "arguments": written}}
    return {"content": None, "tool_calls": [call]} | message


class FakeServer(ThreadingHTTPServer):
    """Each model is a list of replies, of which the last repeats, or a function of the request."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.models = {}
        self.requests = []
        self.headers = []
        self.pages = {}
        self.version = None
        self.probes = False
        """What GET finds, what replies name as their model, and whether the check before a batch reaches a model."""
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def model(self, name, *replies):
        self.models[name] = replies[0] if callable(replies[0]) else list(replies)
        return f"{name}@{self.url}"

    def sent_to(self, name):
        return [request for request in self.requests if request["model"] == name]

    def answer(self, request):
        if (replies := self.models.get(request["model"])) is None:
            return Refusal(404, "no such model")
        if request["messages"][-1]["content"] == "Say OK." and not self.probes:
            return replies[0] if isinstance(replies, list) and replies == [Refusal(401)] else "OK"
        self.requests.append(request)
        return replies(request) if callable(replies) else replies.pop(0) if len(replies) > 1 else replies[0]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send_json(200 if page else 404, page or {})

    def do_POST(self):
        self.server.headers.append(dict(self.headers))
        reply = self.server.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if isinstance(reply, Refusal):
            return self.send_json(reply.status, {"error": {"message": reply.message}}, reply.retry_after_ms)
        if isinstance(reply, Silence):
            return time.sleep(reply.seconds)
        if isinstance(reply, tuple):  # a status and a whole body
            return self.send_json(*reply)
        message = {"role": "assistant"} | ({"content": reply} if isinstance(reply, str) else reply)
        usage = {"prompt_tokens": message.pop("prompt_tokens", 100), "completion_tokens": 10}
        choice = {"finish_reason": message.pop("finish_reason", "stop"), "message": message}
        return self.send_json(200, {"choices": [choice], "usage": usage, "model": self.server.version})

    def send_json(self, status, body, retry_after_ms=1):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", str(retry_after_ms))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(url, process, seconds=60):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(OSError), urllib.request.urlopen(url, timeout=2):
            return
        time.sleep(0.1)
    raise TimeoutError(f"{url} did not come up")


@contextmanager
def ollama(folder, repository=SMALL_MODEL, context=8192, template=TEMPLATE):
    """Yields the name of a real model, as mmtau takes it."""
    from huggingface_hub import snapshot_download

    program = shutil.which("ollama") or unavailable("the ollama program")
    weights = snapshot_download(repository, allow_patterns=["*.json", "model.safetensors", "merges.txt"])
    shutil.copytree(weights, folder / "weights")  # Ollama follows no links
    settings = f'TEMPLATE """{template}"""\nPARAMETER num_ctx {context}\nPARAMETER num_thread 1\n'
    (folder / "Modelfile").write_text(f"FROM ./weights\n{settings}PARAMETER stop <|im_end|>\n")
    host = f"127.0.0.1:{free_port()}"
    own = {"OLLAMA_HOST": host, "OLLAMA_MODELS": str(folder / "models"), "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    quiet = {"env": os.environ | own, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    with subprocess.Popen([program, "serve"], **quiet) as server:
        try:
            wait_for(f"http://{host}/api/version", server)
            subprocess.run([program, "create", "small", "--quantize", "q8_0", "-f", "Modelfile"], check=True, **quiet)
            yield f"small@http://{host}/v1"
        finally:
            server.terminate()


@contextmanager
def llama_cpp(ollama_folder, context):
    """Serves the GGUF file that `ollama` has made, with the model's own template, which has no tools."""
    program = shutil.which("llama-server") or unavailable("llama.cpp's llama-server program")
    layers = json.loads(next((ollama_folder / "models/manifests").rglob("latest")).read_text())["layers"]
    blob = next(layer["digest"] for layer in layers if layer["mediaType"].endswith("model")).replace(":", "-")
    address = ("--host", "127.0.0.1", "--port", str(port := free_port()))
    command = [program, "-m", ollama_folder / "models/blobs" / blob, "-c", str(context), "-t", "1", "-np", "1"]
    with subprocess.Popen([*command, *address], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(f"http://127.0.0.1:{port}/health", server)
            yield f"small@http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()
