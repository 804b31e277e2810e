"""Importing a file's content, as `goldset import --dry-run --json` does."""

import io
import json
from pathlib import Path

import openpyxl

from tests.builders import goldset

GET = {"tool": "get_order", "params": {"id": "7"}}
NAMES = [{"tool": "search"}, {"tool": "get_order"}]


def imported(content, *flags, name="cases", exit=0):
    """The drafts and the messages. `content` is text, bytes or a JSON value. The name has no suffix to go by."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    result = goldset("import", name, "--dry-run", "--json", *flags, exit=exit)
    return json.loads(result.stdout or "[]"), result.stderr


def drafts(content, *flags):
    return imported(content, *flags)[0]


def draft(content, *flags):
    [one] = drafts(content, *flags)
    return one


def refusal(content, *flags):
    return imported(content, *flags, exit=1)[1]


def cell(column, text):
    return f'query,{column}\nWhy?,"' + text.replace('"', '""') + '"\n'


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(content := io.BytesIO())
    return content.getvalue()
