"""A scripted model behind a real OpenAI-compatible endpoint."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.llm.model import habits_of


def call(tool, **arguments):
    return {"type": "function", "id": f"id-{tool}", "function": {"name": tool, "arguments": json.dumps(arguments)}}


def calls(*listed, **extra):
    return {
        "message": {"role": "assistant", "content": None, "tool_calls": list(listed)},
        "finish_reason": "tool_calls",
    } | extra


def says(text, **extra):
    content = text if isinstance(text, str) else json.dumps(text)
    return {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"} | extra


def routes(intent="change", **fields):
    return says({"intent": intent, "targets": [], "confidence": 0.9} | fields)


def fails(status, message="no", **headers):
    return {"status": status, "error": message, "headers": headers}


def finish(summary="Klaar.", title="Een wijziging"):
    return call("finish", summary=summary, title=title)


class ScriptedModel:
    """Gives the replies of `will` in turn, and the last one from then on. A function gets the request first."""

    def __init__(self):
        self.script, self.requests = [], []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                model.requests.append(request)
                reply = model.script.pop(0) if len(model.script) > 1 else model.script[0]
                status, headers, body = _response(reply(request) if callable(reply) else reply, request)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # the bot is sometimes killed while it waits
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def will(self, *replies):
        self.script, self.requests = list(replies), []
        habits_of.cache_clear()

    def prompt(self, number=-1):
        return "\n".join(str(message.get("content")) for message in self.requests[number]["messages"])

    @property
    def everything_sent(self):
        return json.dumps(self.requests, ensure_ascii=False)

    def close(self):
        self._server.shutdown()


def _response(reply, request):
    as_json = {"Content-Type": "application/json"}
    if "status" in reply:
        return reply["status"], as_json | reply["headers"], json.dumps({"error": {"message": reply["error"]}})
    base = {"id": "1", "created": 0, "model": request["model"]} | (
        {"usage": reply["usage"]} if "usage" in reply else {}
    )
    if not request.get("stream"):
        choice = {"index": 0, "message": reply["message"], "finish_reason": reply["finish_reason"]}
        return 200, as_json, json.dumps(base | {"object": "chat.completion", "choices": [choice]})
    message = reply["message"] or {}
    content = message.get("content") or ""
    deltas = [
        {"content": piece} for piece in (re.findall(r"\S+|\s+", content) if isinstance(content, str) else [content])
    ]
    deltas += [{name: value} for name, value in message.items() if name not in ("content", "tool_calls", "role")]
    for at, one in enumerate(message.get("tool_calls", [])):
        function = one["function"]
        deltas.append(
            {"tool_calls": [{"index": at} | one | {"function": function | {"arguments": function["arguments"][:5]}}]}
        )
        deltas.append({"tool_calls": [{"index": at, "function": {"arguments": function["arguments"][5:]}}]})
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": reply["finish_reason"]}]
    chunks = [base | {"object": "chat.completion.chunk", "choices": [{"index": 0} | choice]} for choice in choices]
    return (
        200,
        {"Content-Type": "text/event-stream"},
        "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n",
    )
