"""Written by `gateward install`, which replaces this file when it runs again. It only carries events to the binary."""

import json
import os
import subprocess
from typing import Any

COMMAND = ["gateward", "hook"]
TIMEOUT_SECONDS = 10
EXIT_CODES = {"allow": 0, "note": 0, "deny": 2}
# The agent's loop runs these itself, and their results can't be changed.
LOOP_TOOLS = {"todo", "memory", "session_search", "delegate_task"}

Answer = dict[str, Any]

# The lead's session for each subagent's.
leads: dict[str, str] = {}
# By call, what must take the place of its result.
results: dict[str, str] = {}
# By session: notes for the agent, lines for the user, and the last words that were checked.
notes: dict[str, list[str]] = {}
user_lines: dict[str, list[str]] = {}
checked: dict[str, str] = {}


def folder(task: str) -> dict[str, Any]:
    """Where the session's next command starts. Hermes tells a hook only its own process's folder."""
    try:
        from tools.approval import get_current_session_key
        from tools.terminal_tool import get_session_cwd

        recorded = get_session_cwd(get_current_session_key(default="") or task)
    except ImportError:
        recorded = None
    return {"cwd": recorded or os.environ.get("TERMINAL_CWD") or os.getcwd(), "knows_folder": bool(recorded)}


def carry(event: str, session: str, task: str = "", **details: Any) -> Answer:
    """Asks the gate about one event. Without a clear answer a call is stopped, and any other event goes on."""
    lead = leads.get(session, session)
    try:
        subagent = {"id": session} if lead != session else None
        payload = {"host": "hermes", "event": event, "conversation": lead, "subagent": subagent, "can_tell_user": True}
        text = json.dumps(payload | folder(task or session) | details, default=str)
        done = subprocess.run(COMMAND, input=text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
        answer: Answer = json.loads(done.stdout or '{"decision": "allow"}')
        if EXIT_CODES.get(answer["decision"]) != done.returncode:
            raise RuntimeError(answer.get("reason") or f"exit code {done.returncode}")
    # Hermes would run the call after any exception.
    except Exception as error:  # noqa: BLE001
        if event == "before_tool":
            why = f"Gateward stopped a call that it could not check ({error}). The user can run: gateward doctor"
            return {"decision": "deny", "reason": why}
        answer = {"decision": "allow", "for_user": "Gateward's check did not run. See: gateward doctor"}
    if answer["decision"] == "note":
        notes.setdefault(session, []).append(answer["reason"])
    if "for_user" in answer:
        user_lines.setdefault(lead, []).append(answer["for_user"])
    return answer


def pre_tool_call(
    tool_name: str, args: Any, session_id: str = "", task_id: str = "", tool_call_id: str = "", **_: Any
) -> Answer | None:
    answer = carry("before_tool", session_id, task_id, tool=tool_name, id=tool_call_id, args=args)
    return {"action": "block", "message": answer["reason"]} if answer["decision"] == "deny" else None


def post_tool_call(
    tool_name: str, args: Any, result: Any, session_id: str = "", task_id: str = "", tool_call_id: str = "", **rest: Any
) -> None:
    status = rest.get("status")
    if status == "blocked":
        return
    try:
        output = json.loads(result)
    except (TypeError, ValueError):
        output = result
    call = {"tool": tool_name, "id": tool_call_id, "args": args, "output": output, "failed": status == "error"}
    answer = carry("after_tool", session_id, task_id, can_replace_output=tool_name not in LOOP_TOOLS, **call)
    if "output" in answer:
        replaced = answer["output"]
        results[tool_call_id] = replaced if isinstance(replaced, str) else json.dumps(replaced, ensure_ascii=False)


def transform_tool_result(result: Any, session_id: str = "", tool_call_id: str = "", **_: Any) -> str | None:
    if not isinstance(result, str) or (tool_call_id not in results and session_id not in notes):
        return None
    return "\n\n".join([results.pop(tool_call_id, result), *notes.pop(session_id, [])])


def pre_llm_call(session_id: str, user_message: Any = "", task_id: str = "", **_: Any) -> Answer | None:
    checked.pop(session_id, None)
    if session_id not in leads:
        carry("prompt", session_id, task_id, prompt=user_message)
    return {"context": "\n\n".join(notes.pop(session_id))} if session_id in notes else None


def pre_verify(session_id: str, final_response: str = "", attempt: int = 0, **_: Any) -> Answer | None:
    """The only way to send the agent back. Hermes offers it after a turn in which a file tool ran."""
    if session_id in leads:
        return None
    checked[session_id] = final_response
    answer = carry("turn_end", session_id, message=final_response, was_sent_back=attempt > 0, can_send_back=True)
    return {"action": "continue", "message": answer["reason"]} if answer["decision"] == "deny" else None


def transform_llm_output(session_id: str, response_text: str, **_: Any) -> str | None:
    """Ends every turn, and is the only way to show the user a line."""
    if session_id in leads:
        return None
    if checked.pop(session_id, None) != response_text:
        carry("turn_end", session_id, message=response_text)
    lines = dict.fromkeys(user_lines.pop(session_id, []))
    return "\n\n".join([response_text, *lines]) if lines else None


def on_session_start(session_id: str, **_: Any) -> None:
    if session_id not in leads:
        carry("session_start", session_id)


def subagent_start(parent_session_id: str, child_session_id: str, **_: Any) -> None:
    leads[child_session_id] = leads.get(parent_session_id, parent_session_id)
    carry("subagent_start", child_session_id, leads[child_session_id])


def subagent_stop(child_session_id: str, child_summary: str = "", child_status: str = "", **_: Any) -> None:
    lead = leads.get(child_session_id, "")
    carry("subagent_stop", child_session_id, lead, message=child_summary, failed=child_status != "completed")
    leads.pop(child_session_id, None)


def register(context: Any) -> None:
    for hook in (
        pre_tool_call,
        post_tool_call,
        transform_tool_result,
        pre_llm_call,
        pre_verify,
        transform_llm_output,
        on_session_start,
        subagent_start,
        subagent_stop,
    ):
        context.register_hook(hook.__name__, hook)
