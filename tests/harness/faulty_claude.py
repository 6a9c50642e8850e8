"""The real Claude Code behind a relay, for the faults that it cannot be made to show by itself.

Usage: faulty_claude.py REAL_PROGRAM FAULT [its arguments]
"""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

program, fault, *arguments = sys.argv[1:]
claude = subprocess.Popen([program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
own_turn_began = threading.Event()


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def relay_input():
    for line in sys.stdin.buffer:
        if fault == "deaf" and b'"interrupt"' in line:
            continue
        if fault == "overtaking" and b"overtaken" in line:
            Path("prompt-held").touch()
            own_turn_began.wait()
        claude.stdin.write(line)
        claude.stdin.flush()
    claude.stdin.close()


def relay_output():
    for line in claude.stdout:
        message = json.loads(line)
        if message.get("subtype") == "init" and not message.get("user_message_uuids"):
            own_turn_began.set()
        if fault == "unknown" and message["type"] == "stream_event":
            write(b'{"type": "hologram"}\n{"type": "assistant", "message": {}}\n')
            write(b'{"type": "system", "subtype": "api_retry"}\n')
        if fault == "unreported" and message["type"] == "result":
            message["user_message_uuids"] = message["user_message_uuids"][:1]
            line = json.dumps(message).encode() + b"\n"
        if fault == "split" and (middle := line.find("漢".encode()) + 1):
            write(line[:middle])
            time.sleep(0.1)  # so that the two halves are read apart
            line = line[middle:]
        write(line)


if fault == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    child = subprocess.Popen(["sleep", "300"], env={}, start_new_session=True)
    Path("child").write_text(str(child.pid))

threading.Thread(target=relay_input, daemon=True).start()
relay_output()
if fault == "stubborn":
    threading.Event().wait()
