"""A report as one page that needs no other file, no script and no network."""

import base64
import shlex
from collections.abc import Iterator, Sequence

from mlcli import __version__
from mlcli.report import escape
from mlcli.report.document import Block, Report, Table, Verbatim, cell_text
from mlcli.report.layout import alignments
from mlcli.report.pictures.export import Image

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MOST_ROOMY_COLUMNS = 12
_MOST_WORDS_ON_A_LINE = 14
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.4rem; line-height: 1.3; }
h2 { font-size: 1.05rem; margin: 1.8rem 0 .5rem; break-after: avoid; }
pre { font: .85rem/1.4 ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace;
  background: #f5f6f7; border: 1px solid #e2e4e7; border-radius: 4px; padding: .6rem .8rem;
  white-space: pre-wrap; overflow-wrap: anywhere; }
.command::before { content: "$ "; color: #777; }
.table { overflow-x: auto; margin: .5rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums;
  border-top: 2px solid #222; border-bottom: 2px solid #222; }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top; unicode-bidi: plaintext; }
th { border-bottom: 1px solid #222; vertical-align: bottom; }
tbody tr:nth-child(even) { background: #f5f6f7; }
tr, figure { break-inside: avoid; }
.right { text-align: right; }
td.right { white-space: nowrap; }
.long { overflow-wrap: anywhere; min-width: 6em; }
.wide { font-size: .8em; }
.wide th, .wide td { padding: .15rem .3rem; }
figure { margin: 2rem 0; }
img { max-width: 100%; }
footer { margin-top: 2rem; color: #666; font-size: .8rem; }
@media screen {
  .table { width: max-content; max-width: calc(50% + 50vw - 2rem); }
  td { white-space: nowrap; }
  .prose { white-space: normal; min-width: 30em; max-width: 45em; }
}
@page { margin: 16mm; }
@media print {
  body { font-size: 9.5pt; max-width: none; margin: 0; padding: 0; }
  pre { font-size: 8pt; }
  th, td { padding: .15rem .4rem; }
  .table { overflow: visible; }
  .wide { font-size: 6.5pt; }
  .wide th, .wide td { padding: .1rem .22rem; }
  img { max-height: 235mm; }
}
"""


def page(report: Report, command: Sequence[str], images: Sequence[Image]) -> str:
    """A report that opens with a sentence gets that as its heading. `images` are SVG."""
    blocks = list(report.blocks)
    heading = blocks.pop(0) if blocks and isinstance(blocks[0], str) else None
    title = escape.html(heading if isinstance(heading, str) else " ".join(command[:2]))
    lines = [
        "<!DOCTYPE html>",
        '<html lang="en">',
        "<head>",
        '<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>",
        f"<style>{_STYLE}</style>",
        "</head>",
        "<body>",
        f"<h1>{title}</h1>",
        f'<pre class="command">{escape.html(shlex.join(command))}</pre>',
        *(line for block in blocks for line in _block(block)),
        *map(_figure, images),
        f"<footer>Made with mlcli {__version__}</footer>",
        "</body>",
        "</html>",
    ]
    return "\n".join(lines) + "\n"


def _block(block: Block) -> Iterator[str]:
    if isinstance(block, str):
        yield f"<p>{escape.html(block)}</p>"
        return
    if block.title:
        yield f"<h2>{escape.html(block.title)}</h2>"
    if isinstance(block, Verbatim):
        yield "<pre>" + "\n".join(map(escape.html, block.lines)) + "</pre>"
    else:
        yield from _table(block)


def _table(table: Table) -> Iterator[str]:
    sides = alignments(table)

    def cell(tag: str, text: str, side: str) -> str:
        # On paper only a long word may break, or a narrow page would split every label.
        words = text.split()
        long = max(map(len, words), default=0) > 20
        prose = len(words) > _MOST_WORDS_ON_A_LINE
        classes = " ".join(["right"] * (side == "right") + ["long"] * long + ["prose"] * prose)
        start = f'{tag} class="{classes}"' if classes else tag
        return f"<{start}>{escape.html(text)}</{tag}>"

    def row(tag: str, texts: Sequence[str]) -> str:
        return f"<tr>{''.join(cell(tag, *each) for each in zip(texts, sides, strict=True))}</tr>"

    yield f'<div class="table{" wide" * (len(sides) > _MOST_ROOMY_COLUMNS)}"><table>'
    yield f"<thead>{row('th', table.headers)}</thead><tbody>"
    yield from (row("td", list(map(cell_text, cells))) for cells in table.rows)
    yield "</tbody></table></div>"


def _figure(image: Image) -> str:
    """As an image, a picture's styles and names cannot clash with those of another."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.content).decode()}"
    return f'<figure><img alt="{escape.html(image.title)}" src="{source}"></figure>'
