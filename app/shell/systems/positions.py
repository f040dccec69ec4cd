"""The keys whose meaning depends on the layout, by the codes that the systems give to their places."""

from alight.app.widgets.keys import PUNCTUATION


def _named(rows: dict[int, str]) -> dict[int, str]:
    """Each row runs on from its first code. A space is a code that is left out."""
    marks = {first + at: mark for first, row in rows.items() for at, mark in enumerate(row) if mark != " "}
    return {code: PUNCTUATION.get(mark, mark) for code, mark in marks.items()}


SCAN_CODES = _named({2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'`", 43: "\\ZXCVBNM,./"})
X11_CODES = {code + 8: name for code, name in SCAN_CODES.items()}
MAC_CODES = _named({0: "ASDFHGZXCV BQWERYT123465=97-80]OU[IP LJ'K;\\,/NM.  `"})
