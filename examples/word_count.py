"""A pool worker that counts the words of {"text": "..."}:

./sluice work texts --pool 'python3 examples/word_count.py'
"""

import json
import sys


class Reject(Exception):
    """Raised for a task that can never succeed. Any other error is retried."""


def handle(task):
    payload = task.get("payload")
    if not isinstance(payload, dict) or not isinstance(payload.get("text"), str):
        raise Reject('the payload needs a "text" string')
    words = len(payload["text"].split())
    print(f"{words} words", file=sys.stderr)
    return {"words": words}


for line in sys.stdin.buffer:
    task = json.loads(line)
    try:
        reply = {"ok": True, "result": handle(task)}
    except Exception as error:
        reply = {"ok": False, "error": str(error), "retry": not isinstance(error, Reject)}
    # Without the flush, the reply would wait in Python's buffer until the task times out.
    print(json.dumps({"id": task["id"], **reply}), flush=True)
