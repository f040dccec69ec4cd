"""What a pilot may be called, and how one is referred to."""

import re
import unicodedata

from alight.sim.errors import AlightError, quoted

ACE = "ace"
NAME = re.compile(r"[^\W_][\w -]{0,39}")


def check_name(name: str) -> str:
    """The name of a pilot of the player's own, tidied."""
    tidy = unicodedata.normalize("NFC", name.strip())
    if not NAME.fullmatch(tidy):
        raise AlightError(
            f"{quoted(name)} cannot be a pilot's name. Use up to 40 letters, digits, spaces, '-' and '_', "
            "and begin with a letter or a digit."
        )
    if folded(tidy) == ACE:
        raise AlightError("ace ships with the game and never changes. To train a copy: --pilot NAME --from ace.")
    return tidy


def folded(name: str) -> str:
    """A name without its letter case. It stays a name, which with `casefold` or `lower` "İpek" would not."""
    return "".join(letter.lower()[0] for letter in name)


def split_generation(reference: str) -> tuple[str, int | None]:
    name, marked, number = reference.strip().partition("@")
    if marked and not re.fullmatch(r"[0-9]{1,9}", number.strip()):
        raise AlightError(f"in {quoted(reference)}, '@' must be followed by the number of a generation.")
    return name.strip(), int(number) if marked else None


def name_from(stem: str) -> str:
    """A name that is allowed, as near as can be to a file's."""
    name = re.sub(r"[^\w -]+", "-", unicodedata.normalize("NFC", stem)).strip(" -_")[:34].strip()
    return {"": "imported", ACE: "ace-copy"}.get(folded(name), name)
