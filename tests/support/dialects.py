"""One answer, a tool call or text, in each vendor's wire format."""

import json
from uuid import uuid4


def offered_tools(tools):
    """Each tool's name, with the names of its arguments."""
    found = {}
    for tool in tools or []:
        if nested := tool.get("functionDeclarations") or tool.get("tools"):
            found |= offered_tools(nested)
            continue
        tool = tool.get("function", tool)
        keys = ("input_schema", "parameters", "parametersJsonSchema")
        schema = next((tool[key] for key in keys if tool.get(key)), {})
        found[tool.get("name", "")] = list(schema.get("properties", {}))
    return found


def _anthropic(path, body, call, text):
    if call:
        empty = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call[0], "input": {}}
        whole = {**empty, "input": call[1]}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        empty, whole = {"type": "text", "text": ""}, {"type": "text", "text": text}
        delta = {"type": "text_delta", "text": text}
    usage = {"input_tokens": 100, "output_tokens": 10}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "usage": usage}
    message["model"] = body.get("model")
    if not body.get("stream"):
        return {**message, **ending, "content": [whole]}
    return [
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(path, body, call, text):
    item = {"id": uuid4().hex, "status": "completed"}
    if call:
        namespace, _, name = call[0].rpartition(".")
        item |= {"type": "function_call", "call_id": f"call_{item['id']}", "name": name}
        item |= {"namespace": namespace} if namespace else {}
        item["arguments"] = json.dumps(call[1])
    else:
        item |= {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": text, "annotations": []}]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {"id": uuid4().hex, "status": "completed", "output": [item], "usage": usage}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def _chat(path, body, call, text):
    message = {"role": "assistant", "content": None if call else text}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        ]
    ending = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    common = {"id": uuid4().hex, "created": 1, "model": body.get("model")}
    if not body.get("stream"):
        return {**common, "usage": usage, "choices": [{**ending, "message": message}]}
    common["object"] = "chat.completion.chunk"
    return [
        {**common, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**common, "choices": [{**ending, "delta": {}}], "usage": usage},
        "[DONE]",
    ]


def _gemini(path, body, call, text):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": text}
    candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    answer = {"candidates": [candidate], "usageMetadata": usage}
    return [answer] if "stream" in path else answer


def for_path(path):
    endings = {"messages": _anthropic, "responses": _responses, "completions": _chat}
    endings["content"] = _gemini
    return next((speak for end, speak in endings.items() if path.lower().endswith(end)), None)
