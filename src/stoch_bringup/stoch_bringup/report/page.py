"""The page itself: text is escaped, and pictures are inside it."""

import base64
import json
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from stoch_description.files import write_file
from stoch_rl import pictures

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 58em; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.8em 0 0 } p { margin: 0.3em 0; color: #555 } img { max-width: 100% }
td { padding: 0.1em 2em 0.1em 0 } pre { white-space: pre-wrap }
"""


class Page(NamedTuple):
    """A report."""

    name: str
    notes: list[str]
    parts: list[str]
    """What `picture` and `table` return."""
    settings: dict[str, Any]


def write_page(page: Page, path: Path) -> None:
    """Write the report."""
    name, settings = escape(page.name), json.dumps(page.settings, indent=2, ensure_ascii=False)
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title>',
        f"<style>{STYLE}</style><h1>{name}</h1>",
        *(f"<p>{escape(note)}</p>" for note in page.notes),
        *page.parts,
        f"<h2>Settings</h2><pre>{escape(settings)}</pre></html>",
    ]
    write_file(path, "\n".join(parts).encode(errors="replace"))


def picture(title: str, text: str, drawn: Figure | bytes) -> str:
    """Return a section with a figure, or with the content of a PNG file."""
    png = drawn if isinstance(drawn, bytes) else pictures.png(drawn)
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return f'<h2>{title}</h2><p>{escape(text)}</p><img alt="{title}" src="{source}">'


def table(title: str, rows: Iterable[Iterable[str]]) -> str:
    """Return a section with a table."""
    lines = ("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    return f"<h2>{title}</h2><table>{''.join(lines)}</table>"
