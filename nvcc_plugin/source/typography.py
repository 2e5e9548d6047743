"""Characters that web pages and word processors put into code."""

import re
import unicodedata
from typing import NamedTuple

from nvcc_plugin.source.tokens import line_of, tokenize

ZERO_WIDTH = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_WIDE_SPACES = "\u00a0\u202f\u205f\u3000\u2028\u2029" + "".join(map(chr, range(0x2000, 0x200B)))
_PLAIN_SPACES = dict.fromkeys(ZERO_WIDTH, "") | dict.fromkeys(_WIDE_SPACES, " ")

_LOOKALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb", '"'),
    **dict.fromkeys("\u2018\u2019\u201a\u2032\u00b4", "'"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    **dict.fromkeys("\u00d7\u2217", "*"),
    **dict(zip("\u2026\u2264\u2265\u2260\u037e", ("...", "<=", ">=", "!=", ";"), strict=True)),
    **dict(zip("\u22d8\u22d9\u226a\u226b\u02c6", ("<<<", ">>>", "<<", ">>", "^"), strict=True)),
    **{chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F) if not chr(code).isalnum()},
}
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")


class Oddity(NamedTuple):
    character: str
    line: int

    @property
    def name(self) -> str:
        return f"U+{ord(self.character):04X} ({unicodedata.name(self.character).lower()})"

    @property
    def advice(self) -> str:
        plain = (_LOOKALIKES | _PLAIN_SPACES)[self.character]
        cure = (
            f"Type {plain if plain.strip() else 'a plain space'} instead" if plain else "Delete it"
        )
        return f"{self.name} is not plain text, and was probably pasted. {cure}."


def with_plain_spaces(source: str) -> tuple[str, list[Oddity]]:
    """Replace invisible characters in code, leaving strings and comments as they are."""
    if source.isascii():
        return source, []
    pieces, replaced = [], []
    for token in tokenize(source):
        pieces.append(_PLAIN_SPACES.get(token.text, token.text))
        if token.text in _PLAIN_SPACES and (token.start, token.text) != (0, "\ufeff"):
            replaced.append(token)
    return "".join(pieces), [
        Oddity(each.text, line_of(source, each.start)) for each in replaced[:5]
    ]


def first_lookalike(text: str) -> Oddity | None:
    found = _LOOKALIKE.search(text)
    return Oddity(found[0], 1) if found else None


def first_oddity_in_code(source: str) -> Oddity | None:
    if source.isascii():
        return None
    # Bytes that are not UTF-8 are most likely from Windows-1252.
    source = re.sub("[\udc80-\udcff]", lambda byte: _from_windows(byte[0]), source)
    for token in tokenize(source):
        if token.is_code and token.kind != "string" and (found := first_lookalike(token.text)):
            return Oddity(found.character, line_of(source, token.start))
    return next(iter(with_plain_spaces(source)[1]), None)


def _from_windows(escaped_byte: str) -> str:
    return escaped_byte.encode(errors="surrogateescape").decode("cp1252", "replace")
