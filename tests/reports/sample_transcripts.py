"""One made-up session in each host's format. A step is a prompt, a reply, an edit or a command."""

import json
from datetime import UTC, datetime
from hashlib import sha256

PROJECT = "/elsewhere/shop"
MISSING = "ModuleNotFoundError: No module named 'yaml'"
STEPS = [
    ("prompt", "Fix the import"),
    ("run", "python app.py", MISSING, 1),
    ("run", "python app.py", MISSING, 1),
    ("run", "grep zzz app.py", "", 1),
    ("edit", f"{PROJECT}/app.py"),
    ("say", "Done, all tests pass."),
]


def clock(steps, start):
    for number, step in enumerate(steps, start):
        time = 1_780_000_000 + 10 * number
        yield f"id{number:020}", time, datetime.fromtimestamp(time, UTC).isoformat(), step


def claude_code(steps=STEPS, session="s1", start=0, project=PROJECT, **more):
    for key, _, stamp, (kind, text, *result) in clock(steps, start):
        common = {"sessionId": session, "cwd": project, "timestamp": stamp, "uuid": key, **more}
        if kind == "prompt":
            yield common | {"type": "user", "message": {"content": text}}
        elif kind == "say":
            yield common | {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
        else:
            name, given = ("Bash", {"command": text}) if result else ("Edit", {"file_path": text})
            output, code = result or ("", 0)
            use = {"type": "tool_use", "id": key, "name": name, "input": given}
            end = {"type": "tool_result", "tool_use_id": key, "is_error": bool(code)}
            end["content"] = f"Exit code {code}\n{output}" if code else output
            yield common | {"type": "assistant", "message": {"content": [use]}}
            yield common | {"type": "user", "message": {"content": [end]}}


def codex(steps=STEPS, session="s1", start=0):
    yield {"type": "session_meta", "timestamp": "2026-05-28T00:00:00Z", "payload": {"id": session, "cwd": PROJECT}}
    for key, _, stamp, (kind, text, *result) in clock(steps, start):
        if kind == "prompt":
            events = [{"type": "task_started", "turn_id": key}, {"type": "user_message", "message": text}]
            yield from ({"type": "event_msg", "timestamp": stamp, "payload": event} for event in events)
            continue
        if kind == "say":
            bodies = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}]
        elif kind == "edit":
            bodies = [
                {"type": "custom_tool_call", "name": "apply_patch", "input": f"*** Update File: {text}\n+x = 1\n"},
                {"type": "custom_tool_call_output", "output": '{"output":"Success.","metadata":{"exit_code":0}}'},
            ]
        else:
            output = f"Wall time: 0 seconds\nProcess exited with code {result[1]}\nOutput:\n{result[0]}"
            bodies = [
                {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": text})},
                {"type": "function_call_output", "output": output},
            ]
        yield from ({"type": "response_item", "timestamp": stamp, "payload": it | {"call_id": key}} for it in bodies)


def gemini(steps=STEPS, session="s1", start=0):
    yield {"sessionId": session, "projectHash": sha256(PROJECT.encode()).hexdigest(), "startTime": "2026-05-28T00:00Z"}
    for key, _, stamp, (kind, text, *result) in clock(steps, start):
        message = {"id": key, "timestamp": stamp, "type": "user" if kind == "prompt" else "gemini", "content": text}
        if kind in ("run", "edit"):
            name, given = ("run_shell_command", {"command": text}) if result else ("replace", {"file_path": text})
            output = (
                f"Output: {result[0] or '(empty)'}" + f"\nExit Code: {result[1]}" * bool(result[1]) if result else ""
            )
            answer = {"functionResponse": {"response": {"output": f"{output}\n\n<hook_context>Hint</hook_context>"}}}
            message["content"] = "Done. Now I will check."
            message["toolCalls"] = [{"id": key, "name": name, "args": given, "status": "success", "result": [answer]}]
        yield message


def opencode(steps=STEPS, session="s1", start=0):
    yield {"info": {"id": session, "directory": PROJECT, "time": {"created": 1_780_000_000_000}}}
    for key, time, _, (kind, text, *result) in clock(steps, start):
        info = {"role": "user" if kind == "prompt" else "assistant", "time": {"created": time * 1000}}
        part = {"type": "text", "text": text}
        if kind in ("run", "edit"):
            name, given = ("bash", {"command": text}) if result else ("edit", {"filePath": text})
            output, code = result or ("", None)
            state = {"status": "completed", "input": given, "output": output, "metadata": {"exit": code}}
            part = {"type": "tool", "tool": name, "callID": key, "state": state}
        yield {"info": info | {"finish": "stop" if kind == "say" else "tool-calls"}, "parts": [part]}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def document(records, indent=2):
    header, *messages = records
    return json.dumps(header | {"messages": messages}, indent=indent)
