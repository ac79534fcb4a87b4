"""CSV cells in single quotes, as WEKA writes them."""

import re

from mlcli.io.arff_header import unquote
from mlcli.io.source import Text


def doubly_quoted(text: Text, delimiter: str) -> Text:
    """The same cells in the usual quotes. An apostrophe that opens no whole cell stays text."""
    ends = re.escape(delimiter.encode()) + rb"\n"
    cell = rb"""(?<![^%s]) *+(?:"(?:[^"]++|"")*+"|('(?:[^'\\\n]++|\\.)*+')) *+(?=[%s])"""

    def requoted(match: re.Match[bytes]) -> bytes:
        if match[1] is None:
            return match[0]
        inside = unquote(match[1]).replace('"', '""').encode(errors="replace")
        # To WEKA the mark of a missing value is one even in quotes.
        return inside if inside == b"?" else b'"%s"' % inside

    return Text(re.sub(cell % (ends, ends), requoted, text.content), text.file)
