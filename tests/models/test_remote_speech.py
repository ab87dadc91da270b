"""Speech endpoints, as OpenAI's are documented to behave."""

import json
from email.parser import BytesParser

import pytest

from helpers import tones
from helpers.runs import one_dialogue, says
from helpers.services import Refused
from mmtau.models.errors import ServerError
from mmtau.models.speech import Audio
from mmtau.models.speech.engines import load_asr

SILENCE = Audio.silence(0.1, 16000)


@pytest.fixture
def transcriber(service):
    """Takes the replies to give, and returns the list that the requests' form fields go to."""

    def serve(*replies):
        left = list(replies)
        forms = []

        class Handler(service.RequestHandlerClass):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                form = BytesParser().parsebytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
                forms.append({part.get_param("name", header="content-disposition") for part in form.get_payload()})
                reply = left.pop(0)
                if isinstance(reply, Refused):
                    return self._send(reply.status, reply.body, reply.headers)
                return self._send(200, {"text": reply}, {})

        service.RequestHandlerClass = Handler
        return forms

    return serve


@pytest.mark.parametrize(("model", "field"), [("gpt-transcribe", "languages[]"), ("whisper-large", "language")])
def test_the_language_is_given_as_the_model_takes_it(service, transcriber, model, field):
    forms = transcriber("Hello.")
    assert load_asr(f"{model}@{service.url}").transcribe(SILENCE) == "Hello."
    assert forms == [{"model", "file", field}]


def test_a_rate_limit_is_waited_for_and_no_credit_is_not(service, transcriber):
    limited = Refused.by_openai("Rate limit reached. Please try again in 5ms.", 429)
    transcriber(*[limited] * 10, "Hello.", Refused.by_openai("Pay.", 429, code="insufficient_quota"))
    asr = load_asr(f"m@{service.url}")
    assert asr.transcribe(SILENCE) == "Hello."
    with pytest.raises(ServerError, match="Add credit"):
        asr.transcribe(SILENCE)


def test_a_voice_of_an_endpoint_gets_its_instructions(service):
    requests = []

    class Handler(service.RequestHandlerClass):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            sound = SILENCE.encode("wav")
            self.send_response(200)
            self.send_header("Content-Length", str(len(sound)))
            self.end_headers()
            self.wfile.write(sound)

    service.RequestHandlerClass = Handler
    voice = {"name": "hurried", "voice": "nova", "instructions": "Speak fast."}
    settings = {"channel": "voice", "tts": f"m@{service.url}", "asr": tones.ENGINES["asr"], "voice": [voice]}
    one_dialogue(agent=says("Yes?"), customer=says("Hello.", "###STOP###"), **settings)
    asked = {request["input"]: (request["voice"], request.get("instructions")) for request in requests}
    assert asked == {"Hello.": ("nova", "Speak fast."), "Yes?": ("alloy", None)}
