"""Run in a new network namespace: a scripted model on loopback, and a client's command against it.

The model calls `remember` once and then says one sentence, in Anthropic's, OpenAI's two or Google's protocol.
Usage: one_turn.py PORT REQUESTS_FILE NOTE REPLY COMMAND...
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT, SAVED, NOTE, REPLY, *COMMAND = sys.argv[1:]
ARGUMENTS = {"content": NOTE}
SET_FLAGS, UP = 0x8914, 1


def remember_tool(tools, namespace=None):
    """The name under which the client offers it, and its namespace."""
    for tool in tools:
        inner = tool.get("functionDeclarations") or tool.get("tools")
        name = tool.get("function", tool).get("name", "")
        found = remember_tool(inner, name or None) if inner else None
        if found:
            return found
        if name.endswith("remember") and not name.endswith("you_remember") and not tool.get("defer_loading"):
            return name, namespace
    return None


def anthropic(tool):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{bool(tool)}", "type": "message", "role": "assistant", "model": "m", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": REPLY}
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "name": tool[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(ARGUMENTS)}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat_completions(tool):
    delta = {"role": "assistant", "content": REPLY}
    if tool:
        function = {"name": tool[0], "arguments": json.dumps(ARGUMENTS)}
        delta = {
            "role": "assistant",
            "tool_calls": [{"index": 0, "id": "c1", "type": "function", "function": function}],
        }
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if tool else "stop"}
    return [{"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}]


def responses(tool):
    item = {"type": "message", "role": "assistant", "id": "m1", "content": [{"type": "output_text", "text": REPLY}]}
    if tool:
        item = {"type": "function_call", "call_id": "c1", "name": tool[0], "namespace": tool[1]}
        item["arguments"] = json.dumps(ARGUMENTS)
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def google(tool):
    part = {"functionCall": {"name": tool[0], "args": ARGUMENTS}} if tool else {"text": REPLY}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


PROTOCOLS = {
    "/messages": anthropic,
    "/chat/completions": chat_completions,
    "/responses": responses,
    ":streamGenerateContent": google,
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        protocol = next((reply for end, reply in PROTOCOLS.items() if self.path.split("?")[0].endswith(end)), None)
        if protocol is None:
            return self.send_error(404)
        request = json.loads(body)
        with Path(SAVED).open("a", encoding="utf-8") as saved:
            print(json.dumps(request), file=saved)
        tool = None if NOTE in body else remember_tool(request.get("tools") or [])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(tool):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if protocol is chat_completions:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *arguments):
        pass


if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("This must run in a network namespace that has loopback alone.")
with socket.socket() as control:
    fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))
server = ThreadingHTTPServer(("127.0.0.1", int(PORT)), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.run(COMMAND, stdin=subprocess.DEVNULL, timeout=240, check=False).returncode)
