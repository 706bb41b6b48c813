"""People's names: how one is tidied, and when two are the same to the eye."""

import re
import unicodedata

#: Unicode's default ignorable code points, which `unicodedata` does not list, and other characters that draw nothing.
_INVISIBLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc\U00013430-\U0001343f\U00016fe4\U0001bca0-\U0001bca3"
    "\U0001d159\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
#: Those of them that shape their neighbours: the joiners of Persian, Indic scripts and emoji, the selectors that choose
#: a Mongolian or Chinese character's form, and the tags of a flag.
_SHAPING = re.compile("[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0020-\U000e007f\U000e0100-\U000e01ef]")
_BLANK_BRAILLE = "\u2800"


def tidy_name(text: str) -> str:
    """One line with single spaces, and nothing invisible but what shapes a word. It is empty if it would look so."""
    words = (_INVISIBLE.sub(_if_shaping, word) for word in text.replace(_BLANK_BRAILLE, " ").split())
    line = unicodedata.normalize("NFC", " ".join(word for word in words if _INVISIBLE.sub("", word)))
    return line if any(unicodedata.category(each)[0] not in "CMZ" for each in line) else ""


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing, the width of letters or invisible characters."""
    seen = unicodedata.normalize("NFKD", _INVISIBLE.sub("", tidy_name(name)))
    return " ".join(unicodedata.normalize("NFKD", seen.casefold()).split())


def _if_shaping(found: re.Match[str]) -> str:
    return found[0] if _SHAPING.match(found[0]) else ""
