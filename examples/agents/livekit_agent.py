"""A LiveKit agent that gives tracking numbers. It needs no room and no key.

pip install '.[livekit]'
mmtau run --domain retail --task tracking-2 --channel voice --agent livekit:examples/agents/livekit_agent.py:build
"""

import json
import sys
from pathlib import Path

from livekit import rtc
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, llm, stt, tts, utils

sys.path.append(str(Path(__file__).parent))
import tracking_desk


def build(call):
    """All that mmtau needs: the policy and the tools come from `call`, and the session is not started."""
    session = AgentSession(stt=Whisper(), llm=Rules(), tts=Piper())
    return session, Clerk(instructions=call.policy, tools=call.tools)


class Clerk(Agent):
    async def on_enter(self):
        self.session.say(tracking_desk.GREETING)


# The rest stands in for plugins such as deepgram.STT, openai.LLM and cartesia.TTS.


class Whisper(stt.STT):
    def __init__(self):
        super().__init__(capabilities=stt.STTCapabilities(streaming=False, interim_results=False))

    async def _recognize_impl(self, buffer, **_):
        frame = rtc.combine_audio_frames(buffer)
        text = await tracking_desk.transcribe(frame.data.tobytes(), frame.sample_rate)
        return stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[stt.SpeechData("en", text)])


class Rules(llm.LLM):
    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return RulesStream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class RulesStream(llm.LLMStream):
    async def _run(self):
        last = self.chat_ctx.items[-1]
        if last.type == "function_call_output":
            answer = tracking_desk.answer_tool(last.output)
        else:
            answer = tracking_desk.answer_customer(last.text_content)

        if isinstance(answer, str):
            delta = llm.ChoiceDelta(content=answer)
        else:
            name, arguments = answer
            tool_call = llm.FunctionToolCall(name=name, arguments=json.dumps(arguments), call_id=utils.shortuuid())
            delta = llm.ChoiceDelta(tool_calls=[tool_call])
        self._event_ch.send_nowait(llm.ChatChunk(id=utils.shortuuid(), delta=delta))


class Piper(tts.TTS):
    def __init__(self):
        capabilities = tts.TTSCapabilities(streaming=False)
        super().__init__(capabilities=capabilities, sample_rate=tracking_desk.RATE, num_channels=1)

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return PiperStream(tts=self, input_text=text, conn_options=conn_options)


class PiperStream(tts.ChunkedStream):
    async def _run(self, output_emitter):
        output_emitter.initialize(
            request_id=utils.shortuuid(), sample_rate=tracking_desk.RATE, num_channels=1, mime_type="audio/pcm"
        )
        output_emitter.push(await tracking_desk.speak(self.input_text))
