"""A scripted model server that is strict about OpenAI's and Anthropic's protocols, with MCP."""
import contextlib
import http.server
import json
import re
import threading

KEY = "model-key-91c44d2f365e0b7a"
NAME = "test-model"
TOKENS = 110  # for each reply


class Cut(str):
    """A reply that met the limit on output."""


def require(condition, what):
    if not condition:
        raise ValueError(what)


def check_openai(body):
    require(set(body) <= {"model", "messages", "tools", "max_tokens"}, "an unknown field")
    for tool in body.get("tools", []):
        require(tool["type"] == "function" and tool["function"]["parameters"]["type"] == "object"
                and re.fullmatch(r"[\w-]{1,64}", tool["function"]["name"]), "a bad tool")
    waiting, results = [], []
    for message in body["messages"]:
        require(isinstance(message["content"], str), "content must be text")
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            results.append(message["content"])
            continue
        require(not waiting and message.get("tool_calls") != [], "an unanswered or empty call")
        for call in message.get("tool_calls", []):
            json.loads(call["function"]["arguments"])
            waiting.append(call["id"])
    require(not waiting, "an unanswered call")
    names = [tool["function"]["name"] for tool in body.get("tools", [])]
    return body["messages"][0]["content"], body["messages"][1]["content"], results, names


def check_anthropic(body):
    require(set(body) <= {"model", "system", "messages", "tools", "max_tokens"}, "an unknown field")
    for tool in body.get("tools", []):
        require(set(tool) == {"name", "description", "input_schema"}, "a bad tool")
    waiting, results = [], []
    for index, message in enumerate(body["messages"]):
        require(message["role"] == ("user", "assistant")[index % 2], "roles must alternate")
        require(message["content"], "empty content")
        blocks = message["content"] if index else []
        require([b["tool_use_id"] for b in blocks if b["type"] == "tool_result"] == waiting,
                "each tool_use needs its tool_result")
        require(all(b["text"].strip() for b in blocks if b["type"] == "text"), "empty text")
        require(all(isinstance(b["input"], dict) for b in blocks if b["type"] == "tool_use"),
                "input must be an object")
        waiting = [b["id"] for b in blocks if b["type"] == "tool_use"]
        results += [b["content"] for b in blocks if b["type"] == "tool_result"]
    require(not waiting, "an unanswered call")
    names = [tool["name"] for tool in body.get("tools", [])]
    return body["system"], body["messages"][0]["content"], results, names


def openai_reply(text, calls):
    message = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [
            {"id": f"c{n}", "type": "function", "function": {
                "name": name, "arguments": given if isinstance(given, str) else json.dumps(given)}}
            for n, (name, given) in enumerate(calls)]
    reason = "length" if isinstance(text, Cut) else "tool_calls" if calls else "stop"
    return {"choices": [{"message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": TOKENS - 10, "completion_tokens": 10}}


def anthropic_reply(text, calls):
    blocks = [{"type": "tool_use", "id": f"c{n}", "name": name, "input": given}
              for n, (name, given) in enumerate(calls)]
    reason = "max_tokens" if isinstance(text, Cut) else "tool_use" if calls else "end_turn"
    return {"content": [{"type": "text", "text": text}, *blocks], "stop_reason": reason,
            "usage": {"input_tokens": TOKENS - 10, "output_tokens": 10}}


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body="", headers=()):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(data)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            (self.serve_mcp if self.path == "/mcp" else self.serve_model)(body)
        except (ValueError, KeyError) as error:
            self.server.faults.append(repr(error))
            self.answer(400, {"error": {"message": repr(error)}})

    def serve_model(self, body):
        anthropic = {"/v1/messages": True, "/v1/chat/completions": False}[self.path]
        if anthropic:
            require(self.headers["X-Api-Key"] == KEY and self.headers["Anthropic-Version"], "key")
        else:
            require(self.headers["Authorization"] == f"Bearer {KEY}", "key")
        require(body["model"] == NAME and body["max_tokens"] > 0, "the model or its limit")
        seen = (check_anthropic if anthropic else check_openai)(body)
        self.server.asked.append(dict(zip(("system", "question", "results", "tools"), seen)))
        said = self.server.script(self.server.asked[-1])
        if isinstance(said, int):
            return self.answer(said, {"error": {"message": "no"}}, [("Retry-After", 1)])
        text, calls = (said, []) if isinstance(said, str) else ("", said)
        self.answer(200, (anthropic_reply if anthropic else openai_reply)(text, calls))

    def serve_mcp(self, body):
        require(self.headers["Authorization"] == f"Bearer {KEY}", "key")
        require("text/event-stream" in self.headers["Accept"], "accept")
        method = body["method"]
        require(method == "initialize" or (self.headers["Mcp-Session-Id"] == "s1"
                                           and self.headers["MCP-Protocol-Version"]), "session")
        self.server.mcp_calls.append(body)
        if "id" not in body:
            return self.answer(202)
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("look-up", "drop")]
        result = {"initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
                  "tools/list": {"tools": tools},
                  "tools/call": {"content": [{"type": "text", "text": f"A page. {KEY}"}]}}[method]
        event = json.dumps({"jsonrpc": "2.0", "id": body["id"], "result": result})
        self.answer(200, f"event: message\r\ndata: {event}\r\n\r\n",
                    [("Content-Type", "text/event-stream"), ("mcp-session-id", "s1")])


@contextlib.contextmanager
def model_server(script):
    """`script(asked)` gives text, a list of (tool, arguments), or a status to fail with."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.asked, server.faults, server.mcp_calls = script, [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
    assert server.faults == []
