"""A Realtime server that we did not write, Hugging Face's speech-to-speech, with every stage on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from filelock import FileLock

from mmtau.models.speech.audio import Audio
from mmtau.models.speech.engines import load_asr, load_tts

from . import ROOT
from .servers import free_port, wait_for

HOME = ROOT / ".tools" / "speech-to-speech"
PINS = Path(__file__).with_suffix(".txt")
SPEECH_RATE = 24000
# The server asks torch.hub for Silero's repository. Silero's own package holds the model too.
HUBCONF = """from silero_vad import load_silero_vad


def silero_vad():
    return load_silero_vad(), None
"""


@contextmanager
def speech_to_speech_server(chat_url, model="agent", options=()):
    """Yields the server's websocket address. It takes one call at a time.

    `model` at `chat_url` must answer from the start: the server warms it up with one "Hello".
    `options` are more of the server's flags, and win over those here.
    """
    _install()
    port = free_port()
    with _SpeechServer() as speech, tempfile.TemporaryFile() as log:
        flags = _flags(port, chat_url, model, speech.url)
        command = [HOME / "venv/bin/speech-to-speech", "serve", *flags, *options]
        with subprocess.Popen(command, env=_environment(), cwd=HOME, stdout=log, stderr=log) as server:
            try:
                wait_for(f"http://127.0.0.1:{port}/v1/pool", server, seconds=180)
                yield f"ws://127.0.0.1:{port}/v1/realtime"
            finally:
                server.kill()  # it has nothing to save
                server.wait()
                log.seek(0)
                print(log.read().decode(errors="replace"), file=sys.stderr)  # pytest shows it if the test fails


def _flags(port, chat_url, model, speech_url):
    flags = {
        "host": "127.0.0.1",
        "port": port,
        "stt": "openai",
        "openai_stt_base_url": speech_url,
        "tts": "openai",
        "openai_tts_base_url": speech_url,
        "openai_tts_sample_rate": SPEECH_RATE,
        "llm_backend": "chat-completions",
        "model_name": model,
        "responses_api_base_url": chat_url,
        "responses_api_api_key": "none",
        "responses_api_stream": False,  # our fake chat servers do not stream
        "responses_api_disable_thinking": False,  # a field that OpenAI's API does not have
        "compact_history": False,  # a summary would use up a scripted reply
        "enable_live_transcription": False,  # it would run Whisper twice a second
        "smart_turn": False,  # one more model to download
    }
    return [f"--{name}={value}" for name, value in flags.items()]


def _environment():
    """Not the caller's, so that no key or proxy reaches the server."""
    return {
        "PATH": os.defpath,
        "HOME": str(HOME),
        "TORCH_HOME": str(HOME / "torch"),
        "NLTK_DATA": str(HOME / "nltk"),
        "HF_HUB_OFFLINE": "1",
        "OMP_NUM_THREADS": "1",
    }


def _install():
    HOME.mkdir(parents=True, exist_ok=True)
    installed = HOME / "installed.txt"
    with FileLock(HOME / "lock"):
        if not installed.exists() or installed.read_text() != PINS.read_text():
            installed.unlink(missing_ok=True)
            subprocess.run([sys.executable, "-m", "venv", "--clear", HOME / "venv"], check=True)
            pip = [HOME / "venv/bin/python", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
            subprocess.run([*pip, "--requirement", PINS], check=True)
            _fill_caches()
            installed.write_text(PINS.read_text())


def _fill_caches():
    """The server downloads whichever of these it does not find."""
    silero = HOME / "torch/hub/snakers4_silero-vad_master"
    punkt = HOME / "nltk/tokenizers/punkt_tab/english"
    tagger = HOME / "nltk/taggers/averaged_perceptron_tagger_eng"  # looked for, but never read
    for folder in silero, punkt, tagger:
        folder.mkdir(parents=True, exist_ok=True)
    (silero / "hubconf.py").write_text(HUBCONF)
    # With empty tables, Punkt still splits sentences, but knows no abbreviations.
    for table in "abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt":
        (punkt / table).touch()


class _SpeechServer(ThreadingHTTPServer):
    """mmtau's Whisper and Piper, behind OpenAI's two audio endpoints."""

    def __init__(self):
        self.asr = load_asr("whisper")
        self.tts = load_tts("piper")
        super().__init__(("127.0.0.1", 0), _SpeechHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _SpeechHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1/audio/transcriptions":
            self._send("application/json", self._transcribe(body))
        elif self.path == "/v1/audio/speech":
            self._send("audio/pcm", self._speak(body))
        else:
            self.send_error(404)

    def _transcribe(self, body):
        form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
        file = next(part for part in form.get_payload() if part.get_filename())
        audio = Audio.decode(file.get_payload(decode=True)).at(16000)
        return json.dumps({"text": self.server.asr.transcribe(audio)}).encode()

    def _speak(self, body):
        audio = self.server.tts.speak(json.loads(body)["input"], 0).at(SPEECH_RATE)
        return (np.clip(audio.samples, -1, 1) * 32767).astype("<i2").tobytes()

    def _send(self, kind, content):
        with suppress(ConnectionError):  # the server hangs up when it is interrupted
            self.send_response(200)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
