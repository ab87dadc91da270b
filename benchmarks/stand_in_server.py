"""A model server with no model, for benchmarks/harness.py: it plays a retail dialogue of 19 calls after a set delay.

python benchmarks/stand_in_server.py SECONDS
"""

import asyncio
import json
import socket
import sys

from aiohttp import web

from mmtau.domains import load_domain

CUSTOMER_TURNS = 6
SENTENCE = "Thank you for waiting. I have looked at the order, and I would like to go through its details once more. "


def main() -> None:
    domain = load_domain("retail")
    orders = list(domain.mechanics.data.tables["orders"])
    first_requests: dict[tuple[str, int], dict] = {}

    async def complete(request: web.Request) -> web.Response:
        raw = await request.read()
        body = json.loads(raw)
        messages = body["messages"]
        message = {"role": "assistant", "content": SENTENCE}
        turn = sum(earlier["role"] == "user" for earlier in messages)
        if messages[-1]["content"] != "Say OK.":
            first_requests.setdefault((body["model"], len(messages)), body)
            await asyncio.sleep(float(sys.argv[1]))
        if body["model"] == "customer" and turn > CUSTOMER_TURNS:
            message["content"] = "###STOP###"
        elif body["model"] == "agent" and messages[-1]["role"] == "user":
            function = {"name": "get_order_details", "arguments": json.dumps({"order_id": orders[turn]})}
            message |= {"content": None, "tool_calls": [{"id": f"c{turn}", "type": "function", "function": function}]}
        usage = {"prompt_tokens": len(raw) // 4, "completion_tokens": 25, "total_tokens": len(raw) // 4 + 25}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return web.json_response({"id": "c", "model": body["model"], "choices": [choice], "usage": usage})

    async def requests(_: web.Request) -> web.Response:
        return web.json_response(list(first_requests.values()))

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/requests", requests)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(app, sock=listener, backlog=2048, print=None, access_log=None)


if __name__ == "__main__":
    main()
