"""The scripted model for Codex: the same scripts, in the shapes of OpenAI's Responses API.

A call of one of Claude Code's tools becomes a call of Codex's like one, and a request is kept in
the shape of Claude's, with the original under "raw". So one test serves both engines.
"""

import json
import re
import time
from uuid import uuid4

from paddock_jupyter.testing.scripted_model import Handler, ModelRequest

CONFIG = """\
model_provider = "scripted"
chatgpt_base_url = "{url}/chatgpt"
openai_base_url = "{url}/v1"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel = {{ exporter = "none", trace_exporter = "none", metrics_exporter = "none" }}

[features]
apps = false
plugins = false
remote_plugin = false
plugin_sharing = false
skill_mcp_dependency_install = false
api_key_model_discovery = false

[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 1
"""


class BothApis(Handler):
    def do_POST(self):  # noqa: N802
        if self.path != "/v1/responses":
            return super().do_POST()
        model = self.server
        raw = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = ModelRequest(as_messages(raw))
        if refusal := why_refused(raw):
            model.refusals.append(refusal)
            reply = {"status": 400, "message": refusal}
        elif '"name": "paddock"' in json.dumps(request.body["tools"]):
            model.requests.append(request)
            reply = model.reply_to(request.body["messages"])
        else:
            model.one_shots.append(request)
            reply = model.reply_to_one_shot(request.body)
        if "silent_until" in reply:
            reply["silent_until"].wait()
        elif isinstance(reply, dict):
            error = {"type": "scripted", "message": reply.get("message", "scripted failure")}
            self._json(reply["status"], {"error": error})
        else:
            self._stream(stream_events(reply))
        request.ended = time.time()
        return None


def why_refused(raw):
    """OpenAI's service wants an output for each call, and only pictures of the types it knows."""
    kinds = [(item.get("type", ""), item.get("call_id")) for item in raw["input"]]
    calls = sorted(call_id for kind, call_id in kinds if kind.endswith("_call"))
    outputs = sorted(call_id for kind, call_id in kinds if kind.endswith("_call_output"))
    if calls != outputs:
        return f"No tool output found for one of the calls {set(calls) ^ set(outputs)}."
    types = set(re.findall(r'"image_url": "data:([^;]*);', json.dumps(raw["input"])))
    if types - {"image/png", "image/jpeg", "image/gif", "image/webp"}:
        return "The image data you provided does not represent a valid image."
    return None


def as_messages(raw):
    body = {"model": raw["model"], "system": [raw.get("instructions")], "messages": [], "raw": raw}
    body["tools"] = list(raw.get("tools") or [])
    for item in raw["input"]:
        kind, role = item.get("type", "message"), item.get("role")
        if kind == "additional_tools":
            body["tools"] += item["tools"]
        elif role == "developer" and "<turn_aborted>" not in json.dumps(item):
            body["system"] += item["content"]
        else:
            _add(body["messages"], *_as_blocks(item, kind))
    return body


def _add(messages, role, blocks):
    if messages and messages[-1]["role"] == role:
        messages[-1]["content"] += blocks
    else:
        messages.append({"role": role, "content": blocks})


def _as_blocks(item, kind):
    if kind.endswith("_call"):
        arguments = item.get("arguments") or item["input"]
        return "assistant", [{"type": "tool_use", "name": item["name"], "input": arguments}]
    if kind.endswith("_output"):
        output = item["output"]
        content = output if isinstance(output, str) else list(map(_as_block, output))
        return "user", [{"type": "tool_result", "content": content}]
    if kind == "message":
        role = "assistant" if item["role"] == "assistant" else "user"
        return role, list(map(_as_block, item["content"]))
    return "assistant", [{"type": kind}]


def _as_block(part):
    if part["type"] != "input_image":
        return {
            "type": "text",
            "text": part["text"].replace("<turn_aborted>", "[Request interrupted"),
        }
    media_type, data = part["image_url"].removeprefix("data:").split(";base64,")
    return {"type": "image", "source": {"media_type": media_type, "data": data}}


def stream_events(reply):
    response = {"id": _id("resp")}
    yield {"type": "response.created", "response": response}
    for index, block in enumerate(reply):
        item = _item(block)
        at = {"output_index": index, "item_id": item["id"], "summary_index": 0, "content_index": 0}
        empty = {key: [] if isinstance(value, list) else value for key, value in item.items()}
        yield {"type": "response.output_item.added", **at, "item": empty}
        if "thinking" in block:
            yield {"type": "response.reasoning_summary_part.added", **at}
        for key, kind in (("thinking", "reasoning_summary_text"), ("text", "output_text")):
            for word in _words(block, key):
                yield {"type": f"response.{kind}.delta", **at, "delta": word}
        yield {"type": "response.output_item.done", **at, "item": item}
    read = next((block["input_tokens"] for block in reply if "input_tokens" in block), 1000)
    usage = {"input_tokens": read, "output_tokens": 50, "total_tokens": read + 50}
    if stop := next((block["stop_reason"] for block in reply if "stop_reason" in block), None):
        reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}[stop]
        details = {"incomplete_details": {"reason": reason}, "usage": usage}
        yield {"type": "response.incomplete", "response": {**response, **details}}
        return
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _id(prefix):
    return f"{prefix}_{uuid4().hex[:24]}"


def _parts(block, key):
    words = block.get(key, [])
    return [words] if isinstance(words, str) else words


def _words(block, key):
    for part in _parts(block, key):
        if not isinstance(part, str):
            part.wait()
            continue
        for word in re.findall(r"\s*\S+\s*", part):
            yield word
            time.sleep(block.get("delay", 0))


def _item(block):
    if "tool" in block:
        return {"id": _id("fc"), "call_id": _id("call"), **_call(block["tool"], block["input"])}
    key = "thinking" if "thinking" in block else "text"
    text = "".join(part for part in _parts(block, key) if isinstance(part, str))
    if key == "thinking":
        summary = [{"type": "summary_text", "text": text}]
        return {"type": "reasoning", "id": _id("rs"), "summary": summary}
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "id": _id("msg"), "role": "assistant", "content": content}


def _call(tool, arguments):
    if tool.startswith("mcp__paddock__"):
        return _function(tool.removeprefix("mcp__paddock__"), arguments, "paddock")
    match tool:
        case "AskUserQuestion":
            asked = [{**one, "id": f"q{n}"} for n, one in enumerate(arguments["questions"])]
            return _function("request_user_input", {"questions": asked})
        case "exec":
            return {"type": "custom_tool_call", "name": "exec", "input": arguments["code"]}
        case "request_user_input_async":
            return _function(tool, arguments)
        case "Bash":
            wait = 250 if arguments.get("run_in_background") else 30_000
            return _script("exec_command", {"cmd": arguments["command"], "yield_time_ms": wait})
        case "Read":
            return _script("exec_command", {"cmd": f"cat '{arguments['file_path']}'"})
        case "Write":
            lines = "".join(f"+{line}\n" for line in arguments["content"].splitlines())
            patch = f"*** Begin Patch\n*** Add File: {arguments['file_path']}\n{lines}*** End Patch"
            return _script("apply_patch", patch)
    return _script(tool, arguments)


def _function(name, arguments, namespace=None):
    call = {"name": name, "namespace": namespace, "arguments": json.dumps(arguments)}
    return {"type": "function_call", **call}


def _script(tool, arguments):
    """Codex's current models call most tools from JavaScript."""
    code = f"text(await tools.{tool}({json.dumps(arguments)}))"
    return {"type": "custom_tool_call", "name": "exec", "input": code}
