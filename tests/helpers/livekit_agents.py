"""LiveKit agents with planted behaviour."""

import asyncio

from livekit import rtc
from livekit.agents import Agent, AgentSession, APIConnectionError, APIConnectOptions, llm
from livekit.agents.voice.agent_session import SessionConnectOptions

from mmtau.inputs.user_code import load_object

from . import tones
from .framework_calls import example_of

seen = {}


def watched_example(call):
    session, agent = load_object(example_of("livekit"))(call)
    seen["history"] = session.history
    return session, agent


def planted(call):
    """`params` names what it does as the call begins."""
    session = AgentSession(
        llm=_Unreachable(),
        vad=None,
        turn_handling={"turn_detection": None},
        conn_options=SessionConnectOptions(llm_conn_options=APIConnectOptions(max_retry=0)),
    )

    class Planted(Agent):
        async def on_enter(self):
            await globals()[call.params["does"]](self.session)

    return session, Planted(instructions=call.policy, tools=call.tools)


def fails_to_build(call):
    raise ValueError("planted")


async def returns_nothing(call):
    pass


async def never_returns(call):
    await asyncio.Event().wait()


async def crash(session):
    raise ValueError("planted")


async def ask_model(session):
    session.generate_reply()


async def pause_then_interrupt_then_hang_up(session):
    seen["task"] = asyncio.create_task(asyncio.Event().wait())
    seen["played"] = []
    output = session.output.audio
    output.on("playback_finished", seen["played"].append)
    speech = _say(session, "one two three four.")
    await asyncio.sleep(0.6)
    output.pause()
    await asyncio.sleep(0.3)
    output.resume()
    await speech
    _say(session, " ".join(["more"] * 30))
    await asyncio.sleep(0.9)
    await session.interrupt()
    session.shutdown()


def _say(session, text):
    async def sound():
        pcm = tones.speak(text).at(24_000).pcm()
        yield rtc.AudioFrame(pcm, 24_000, 1, len(pcm) // 2)

    return session.say(text, audio=sound())


class _Unreachable(llm.LLM):
    def chat(self, *, chat_ctx, tools, conn_options, **_):
        return _FailingStream(self, chat_ctx=chat_ctx, tools=tools, conn_options=conn_options)


class _FailingStream(llm.LLMStream):
    async def _run(self):
        raise APIConnectionError("the model is down")
