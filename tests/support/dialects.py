"""One answer, of text, a tool call or both, in each vendor's wire format."""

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
    blocks = []  # Each as it starts, as it ends, and the difference.
    if text or not call:
        words = {"type": "text", "text": text}
        blocks.append(({**words, "text": ""}, words, {**words, "type": "text_delta"}))
    if call:
        empty = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        blocks.append((empty, {**empty, "input": call[1]}, delta))
    usage = {"input_tokens": 100, "output_tokens": 10}
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "usage": usage}
    message["model"] = body.get("model")
    if not body.get("stream"):
        return {**message, **ending, "content": [whole for _, whole, _ in blocks]}
    return [
        {"type": "message_start", "message": {**message, "content": []}},
        *(
            event
            for index, (empty, _, delta) in enumerate(blocks)
            for event in (
                {"type": "content_block_start", "index": index, "content_block": empty},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            )
        ),
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(path, body, call, text):
    items = []
    if text or not call:
        words = [{"type": "output_text", "text": text, "annotations": []}]
        items.append({"id": uuid4().hex, "type": "message", "role": "assistant", "content": words})
    if call:
        items.append(item := {"id": uuid4().hex})
        namespace, _, name = call[0].rpartition(".")
        item |= {"type": "function_call", "call_id": f"call_{item['id']}", "name": name}
        item |= {"namespace": namespace} if namespace else {}
        item["arguments"] = json.dumps(call[1])
    items = [{**item, "status": "completed"} for item in items]
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {"id": uuid4().hex, "status": "completed", "output": items, "usage": usage}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        *(
            {"type": "response.output_item.done", "output_index": index, "item": item}
            for index, item in enumerate(items)
        ),
        {"type": "response.completed", "response": response},
    ]


def _chat(path, body, call, text):
    message = {"role": "assistant", "content": text or None if call else text}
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
    parts = [{"text": text}] if text or not call else []
    parts += [{"functionCall": {"name": call[0], "args": call[1]}}] if call else []
    candidate = {"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    answer = {"candidates": [candidate], "usageMetadata": usage}
    return [answer] if "stream" in path else answer


def for_path(path):
    endings = {"messages": _anthropic, "responses": _responses, "completions": _chat}
    endings["content"] = _gemini
    return next((speak for end, speak in endings.items() if path.lower().endswith(end)), None)
