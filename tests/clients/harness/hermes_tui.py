"""Sends one prompt to the backend of Hermes's TUI, as its front end does, and waits for the answer."""

import json
import os
import subprocess
import sys

# As in the desktop app, the backend's own folder is not the session's.
command = [sys.executable, "-m", "tui_gateway.entry"]
backend = subprocess.Popen(command, cwd="..", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
assert backend.stdin
assert backend.stdout


def request(method: str, **parameters: str) -> None:
    message = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
    print(json.dumps(message), file=backend.stdin, flush=True)


request("session.create", cwd=os.getcwd())
for line in backend.stdout:
    print(line[:300].rstrip())
    message = json.loads(line)
    if message.get("id") == "session.create":
        request("prompt.submit", session_id=message["result"]["session_id"], text=sys.argv[1])
    elif message.get("params", {}).get("type") == "message.complete":
        backend.kill()
        sys.exit(0)
sys.exit("the backend ended without an answer")
