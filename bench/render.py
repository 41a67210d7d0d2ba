"""Renders a document as HTML. Loading its libraries takes far longer than the work, as with most real renderers.

With --pool it is a pool worker. Otherwise it renders the one document on its standard input.
"""

import difflib
import email.mime.text
import json
import pydoc
import sys
import xml.dom.minidom


def render(document):
    lines = document["text"].splitlines()
    table = difflib.HtmlDiff().make_table(lines, lines).replace("&nbsp;", " ")
    title = pydoc.html.escape(document["title"])
    page = xml.dom.minidom.parseString(f"<html><h1>{title}</h1>{table}</html>").toxml()
    return len(email.mime.text.MIMEText(page, "html").as_string())


if "--pool" in sys.argv:
    for line in sys.stdin:
        task = json.loads(line)
        print(json.dumps({"id": task["id"], "ok": True, "result": render(task["payload"])}), flush=True)
else:
    render(json.load(sys.stdin))
