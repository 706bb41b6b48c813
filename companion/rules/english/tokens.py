"""Text to tokens: case, spelling, synonyms, contractions, numbers and punctuation are evened out here."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping

from companion.rules.english.chart import Token
from companion.rules.errors import RuleError

#: Well past the pips of the largest set, and small enough that a rule's arithmetic stays cheap.
LARGEST_NUMBER = 2000
#: The letters that can name a piece, in the order in which read-backs use them.
NAMES = "xyzuvwpq"
#: What tells apart pieces that have no names: "the first piece".
ORDINALS = ("first", "second", "third")

_WORDS = re.compile(r"\d+(?:[.,]\d{3}\b|\.\d+)?|[^\W\d_]+(?:'[^\W\d_]*)?|[<>!=]=|=[<>]|<>|\.+|\S")
#: A word that a rule defines has no other sense there: "define a drone as a flat piece".
_DEFINED = re.compile(
    r"\b(?:define|let|by) (?:an? )?\W?(\w+)\W+(?:as|be|i mean)\b|\b(\w+)\W{1,2}(?:means|is defined as)\b"
    r"|\bcall [^.;]{1,80} an? \W?(\w+)\W?[.;,]|(?:^|[.;] )an? (\w+) is an? (?=[^.;]{1,80}[.;].*\b\4)"
)
_APOSTROPHES, _DASHES = "\u2018\u2019\u02bc`\u00b4\u2032", "\u2010\u2011\u2012\u2013\u2014\u2212"
_LOOKALIKES = str.maketrans(
    {**dict.fromkeys(_APOSTROPHES, "'"), **dict.fromkeys(_DASHES, "-"), "\N{FRACTION SLASH}": "/"}
)
_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: n for n, word in enumerate(_UNITS.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_CLITICS = {"s": "'s", "": "'s", "re": "are", "ve": "have"}
_UNSEEN = frozenset("\"“”„«»'")


class Lexicon:
    """What each of a vocabulary's `synonyms` stands for, its nouns, and a last pass over its tokens."""

    def __init__(
        self,
        synonyms: Mapping[str, list[str]],
        nouns: Collection[str],
        rewrite: Callable[[str, list[Token]], list[Token]],
    ) -> None:
        self.synonyms = synonyms
        self.nouns = {*nouns, *(f"{noun}s" for noun in nouns)}
        self.rewrite = rewrite


def _words(word: str, lexicon: Lexicon) -> list[str]:
    stem, apostrophe, ending = word.partition("'")
    if word in lexicon.synonyms:
        return lexicon.synonyms[word]
    if word.startswith("non") and (word[3:] in lexicon.nouns or word[3:] in ("zero", "prime", "primes")):
        return ["non", word[3:]]
    if not apostrophe:
        return [word]
    if ending == "t" and stem.endswith("n"):
        return [stem[:-1], "not"]
    if ending == "" and not stem.endswith("s"):
        return _words(stem, lexicon)
    return [*_words(stem, lexicon), _CLITICS[ending]] if ending in _CLITICS else [word]


def _token(word: str, start: int, end: int) -> Token:
    if word[0].isdecimal():
        if not word.isdecimal() or len(word) > 6 or int(word) > LARGEST_NUMBER:
            raise RuleError(
                f"Use whole numbers up to {LARGEST_NUMBER}, or a fraction such as 1/3, in place of “{word[:12]}”.",
                position=start,
            )
        return Token("one", 1, start, end) if int(word) == 1 else Token("#number", int(word), start, end)
    if word in _NUMBERS and word != "one":
        return Token("#number", _NUMBERS[word], start, end)
    return Token("#name" if len(word) == 1 and word in NAMES else word, word, start, end)


def _pieces(text: str) -> Iterator[tuple[str, int, int]]:
    """Each word or sign, with its place in the text as typed."""
    folded = ""
    places = []
    for index, character in enumerate(text.translate(_LOOKALIKES)):
        invisible = unicodedata.category(character) == "Cf"
        plain = "" if invisible else unicodedata.normalize("NFKC", character).casefold().translate(_LOOKALIKES)
        folded += plain
        places += [index] * len(plain)
    for found in _WORDS.finditer(folded):
        word = found[0]
        start, end = found.span()
        before, after = folded[start - 1 : start], folded[end : end + 1]
        hyphen = word == "-" and before.isalnum() and after.isalnum() and not (before + after).isdecimal()
        if word == "!" and not before.strip() and after.isalpha():
            word = "not"
        if word not in _UNSEEN and not hyphen:
            yield "." if word[0] == "." else word, places[start], places[end - 1] + 1


def _starts_a_phrase(word: str, lexicon: Lexicon) -> bool:
    """Whether "nothing but" means "only" before this word. Before a verb, it parts two clauses."""
    return word in ("a", "an", "the", "non") or word in lexicon.nouns


def tokenise(text: str, lexicon: Lexicon) -> list[Token]:
    """Splits text, less its final stops, into tokens. Raises `RuleError` for a number that no rule could need."""
    return lexicon.rewrite(text, plain_tokens(text, lexicon))


def plain_tokens(text: str, lexicon: Lexicon) -> list[Token]:
    """The tokens before the vocabulary's last pass over them."""
    tokens: list[Token] = []
    defined = {"".join(found).removesuffix("s") for found in _DEFINED.findall(text.casefold())}
    for typed, start, end in _pieces(text):
        for word in [typed] if typed.removesuffix("s") in defined else _words(typed, lexicon):
            token = _token(word, start, end)
            last = tokens[-1] if tokens else None
            if last and text[last.start : last.end].lower() in _TENS.split() and typed in _UNITS.split()[1:10]:
                tokens[-1] = Token(
                    "#number", _NUMBERS[text[last.start : last.end].lower()] + _NUMBERS[typed], last.start, end
                )
            elif last and last.key == "exactly" and word in ("if", "when"):
                tokens[-1] = Token("iff", "iff", last.start, end)
            elif [each.key for each in tokens[-2:]] == ["nothing", "but"] and _starts_a_phrase(word, lexicon):
                tokens[-2:] = [Token("only", "only", tokens[-2].start, tokens[-1].end), token]
            else:
                tokens.append(token)
    while tokens and tokens[-1].key in (".", ";", ","):
        tokens.pop()
    return tokens
