"""Takes off a sentence what would only mislead a network, and puts it on the translation.

That is a bullet, quotes around the whole, and capitals on every letter or every word.
"""

from collections.abc import Callable
from typing import NamedTuple

import regex

from anchorkit.text.segments import sentences
from anchorkit.text.words import capitalise

_FRAMED = regex.compile(
    r"""^([\p{Pd}\p{So}\p{Sk}\p{M}\u200d•·*>\s]*)(["“„«‹「(\[]\s*)?(.*?)(\s*["”“»›」)\]]\.?)?$""",
    regex.DOTALL,
)
_BRACKET = regex.compile(r"""["“”„«»‹›「」()\[\]]""")
_LETTER, _CASELESS = regex.compile(r"\p{L}"), regex.compile(r"\p{Lo}")
# Not the start of an address, a handle, or a spelling such as McDonald.
_PLAIN_WORD = regex.compile(r"(?<!\S)\p{L}[\p{Ll}\p{M}]*+(?![\w@]|[.:]\S)")


class Frame(NamedTuple):
    before: str
    core: str  # Empty if there is nothing to translate.
    after: str
    recase: Callable[[str], str]

    @classmethod
    def of(cls, sentence: str) -> "Frame":
        sentence = " ".join(sentence.split())
        if not _LETTER.search(sentence):
            return cls(sentence, "", "", str)
        before, core, after = "", sentence, ""
        if not sentence[0].isalpha() or sentence.rstrip(" .")[-1] in '"”“»›」)]':
            [(before, opening, core, after)] = _FRAMED.findall(sentence)
            if _BRACKET.search(core):  # They pair with others inside it.
                opening, core, after = "", opening + core + after, ""
            before += opening
        if core.isupper() and not _CASELESS.search(core):
            return cls(before, capitalise(core.lower()), after, str.upper)
        if _is_title(core):
            return cls(before, capitalise(_each_word(str.lower, core)), after, _title)
        return cls(before, core, after, str)

    def around(self, translation: str) -> str:
        return self.before + self.recase(translation) + self.after


def framed_sentences(line: str) -> list[Frame]:
    return [Frame.of(sentence) for sentence in sentences(line)]


def _is_title(text: str) -> bool:
    words = text.split()
    return not any(word[0].islower() for word in words) and sum(w[0].isupper() for w in words) > 2


def _title(text: str) -> str:
    return _each_word(capitalise, text)


def _each_word(change: Callable[[str], str], text: str) -> str:
    return _PLAIN_WORD.sub(lambda match: change(match[0]), text)
