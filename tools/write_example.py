"""Writes the French-English example that `anchorkit demo` trains on, from a seeded grammar.

Run it from the top of the repository: python -m tools.write_example
"""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from tools import example_words as words

FOLDER = Path(__file__).parent.parent / "anchorkit" / "example"
SIZES = {"test": 100, "french": 3000, "english": 3000}
DICTIONARY_SHARE = 0.75

Item = TypeVar("Item")
Pair = tuple[str, str]  # French, English.

# The French forms are masculine, feminine and plural; the English, singular and plural.
DETERMINERS = {
    "the": (["le", "la", "les"], ["the", "the"]),
    "a": (["un", "une", "des"], ["a", ""]),
    "some": (["du", "de la", "des"], ["some", "some"]),
    "this": (["ce", "cette", "ces"], ["this", "these"]),
    "my": (["mon", "ma", "mes"], ["my", "my"]),
    "our": (["notre", "notre", "nos"], ["our", "our"]),
    "your": (["votre", "votre", "vos"], ["your", "your"]),
    "two": (["", "", "deux"], ["", "two"]),
    "three": (["", "", "trois"], ["", "three"]),
}
OWNERS = ["my", "our", "your"]
VOWEL = "(?=[aeiouéèêh])"  # Every French h in the vocabulary is mute.
BEFORE_VOWELS = {
    r"(?<!-)\bce ": "cet ",
    r"\bma ": "mon ",
    r"\bdu ": "de l'",
    r"\b(l|j|n|qu)[ea] ": r"\1'",
    r"\bnouveau ": "nouvel ",
}


class Phrase(NamedTuple):
    french: str
    english: str
    person: str = "il"
    form: int = 0  # Which of an adjective's forms agrees with it.


class Grammar:
    """Makes up a meaning and says it in both languages, noting each content word's translation."""

    def __init__(self, seed: int) -> None:
        # Python keeps only `random()` the same from one version to the next.
        self.random = random.Random(seed).random
        self.translations: dict[str, dict[str, None]] = {}

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def note(self, french: str, english: str) -> Pair:
        self.translations.setdefault(french, {})[english] = None
        return french, english

    def sentence(self) -> Pair:
        french, english = self.description() if self.chance(0.2) else self.action()
        french, english = " ".join(french.split()), " ".join(english.split())
        for pattern, replacement in BEFORE_VOWELS.items():
            french = re.sub(pattern + VOWEL, replacement, french)
        french = french.replace("à le ", "au ")
        english = re.sub(r"\ba (?=[aeiou])", "an ", english)
        return _finished(french), _finished(english).replace(" ?", "?")

    def noun_phrase(self, name: str, determiners: Sequence[str], adjectives: float) -> Phrase:
        noun = words.NOUNS[name]
        if name in words.UNOWNED:
            determiners = [word for word in determiners if word not in OWNERS]
        determiner = self.pick(OWNERS if noun.kind == "family" else determiners)
        plural = determiner in ("two", "three") or (noun.kind == "count" and self.chance(0.25))
        french, english = self.note(noun.french[plural], noun.english[plural])
        form = noun.feminine + 2 * plural
        french_forms, english_forms = DETERMINERS[determiner]
        article = french_forms[min(form, 2)]
        if noun.kind != "family" and self.chance(adjectives):
            quality = self.pick(noun.adjectives)
            adjective = words.ADJECTIVES[quality]
            agreeing, _ = self.note(adjective.french[form], quality)
            french = f"{agreeing} {french}" if adjective.before_noun else f"{french} {agreeing}"
            english = f"{quality} {english}"
            article = "de" if article == "des" and adjective.before_noun else article
        person = "ils" if plural else "il"
        return Phrase(f"{article} {french}", f"{english_forms[plural]} {english}", person, form)

    def place(self, places: Sequence[str]) -> Pair:
        preposition, name = self.pick(places).split(":")
        place = self.noun_phrase(name, ["the"], adjectives=0.1)
        return f"{words.PREPOSITIONS[preposition]} {place.french}", f"{preposition} {place.english}"

    def description(self) -> Pair:
        """Says what something is like, or where it is."""
        name = self.pick(list(words.NOUNS))
        places = [place for verb in words.VERBS if name in verb.objects for place in verb.places]
        located = bool(places) and name not in words.INTANGIBLE and self.chance(0.4)
        thing = self.noun_phrase(name, ["the", "the", "this", *OWNERS], 0.4 * located)
        etre, be = ("sont", "are") if thing.person == "ils" else ("est", "is")
        if located and self.chance(0.3):
            return f"où {etre} {thing.french} ?", f"where {be} {thing.english} ?"
        if located:
            french, english = self.place(places)
        else:
            quality = self.pick(words.NOUNS[name].adjectives)
            french, english = self.note(words.ADJECTIVES[quality].french[thing.form], quality)
            if quality not in words.UNGRADED and self.chance(0.3):
                french, english = f"très {french}", f"very {english}"
                self.note("très", "very")
        if self.chance(0.15):
            return (
                f"est-ce que {thing.french} {etre} {french} ?",
                f"{be} {thing.english} {english} ?",
            )
        if self.chance(0.2):
            etre, be = f"ne {etre} pas", f"{be} not"
        return f"{thing.french} {etre} {french}", f"{thing.english} {be} {english}"

    def action(self) -> Pair:
        verb = self.pick(words.VERBS)
        subject = self.subject(verb)
        tense = self.pick(["present", "present", "past", "modal"])
        tense = "past" if verb.english[0] in words.UNINTENDED and tense == "modal" else tense
        mood = self.pick(["statement"] * 5 + ["negation", "question"])
        french, auxiliary, english = self.verb_phrase(verb, subject.person, tense, mood)
        for more_french, more_english in self.complements(verb, tense, mood):
            french, english = f"{french} {more_french}", f"{english} {more_english}"
        if mood == "question":
            pourquoi, why = self.pick([("", ""), ("", ""), ("pourquoi", "why")])
            return (
                f"{pourquoi} est-ce que {subject.french} {french} ?",
                f"{why} {auxiliary} {subject.english} {english} ?",
            )
        if mood == "negation":
            auxiliary = "cannot" if auxiliary == "can" else f"{auxiliary} not"
        return f"{subject.french} {french}", f"{subject.english} {auxiliary} {english}"

    def subject(self, verb: words.Verb) -> Phrase:
        name = self.pick(verb.subjects)
        if name not in words.ANIMALS and self.chance(0.35):
            pronoun = self.pick(list(words.PRONOUNS))
            return Phrase(pronoun, words.PRONOUNS[pronoun], pronoun.replace("elle", "il"))
        owners = ["my", "our"] if name in ("cat", "dog", "neighbor", "teacher") else []
        return self.noun_phrase(name, ["the", "the", "the", "this", *owners], adjectives=0.25)

    def verb_phrase(
        self, verb: words.Verb, person: str, tense: str, mood: str
    ) -> tuple[str, str, str]:
        """The French verbs, the English auxiliary if one is needed, and the other English verbs."""
        base, third, past = verb.english
        plain, singular = mood == "statement", person == "il"
        auxiliary = "" if plain else "does" if singular else "do"
        if tense == "present":
            finite, rest = self.note(verb.french[person], third if singular else base)[0], ""
            english = third if plain and singular else base
        elif tense == "past":
            finite, rest = words.HAVE[person], self.note(verb.french["participle"], past)[0]
            auxiliary, english = ("", past) if plain else ("did", base)
        else:
            modal = self.pick(list(words.MODALS))
            inflected = "wants" if modal == "want" and singular else modal
            finite, _ = self.note(words.MODALS[modal][person], inflected)
            rest, english = self.note(verb.french["infinitive"], base)
            if modal == "want":
                english = f"{inflected if plain else modal} to {base}"
            else:
                auxiliary = modal
        french = f"ne {finite} pas {rest}" if mood == "negation" else f"{finite} {rest}"
        return french, auxiliary, english

    def complements(self, verb: words.Verb, tense: str, mood: str) -> list[Pair]:
        found = []
        if verb.objects:
            name = self.pick(verb.objects)
            determiners = ["the", "the", "this"]
            if words.NOUNS[name].kind == "mass":
                determiners += ["some"] * 3 * (mood != "negation")
            elif mood != "negation":
                determiners += ["a"] * 4 + ["my", "your"]
                determiners += [] if verb.english[0] in ("wear", "drive") else ["two", "three"]
            found.append(self.noun_phrase(name, determiners, adjectives=0.4)[:2])
        if verb.places and self.chance(0.3 if found else 0.9):
            found.append(self.place(verb.places))
        if len(found) < 2 and self.chance(0.25):
            found.append(self.note(*self.pick(words.TIMES[tense])))
        elif not verb.objects and verb.subjects[0] not in words.ANIMALS and self.chance(0.3):
            friend = self.noun_phrase(self.pick(["brother", "sister", "father"]), [], 0)
            found.append((f"avec {friend.french}", f"with {friend.english}"))
        return found


def _finished(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith("?") else ".")


def draw_sets(grammar: Grammar) -> dict[str, list[Pair]]:
    """Sets of meanings, of which no two read the same in either language."""
    seen: set[str] = set()
    pairs: list[Pair] = []
    while len(pairs) < sum(SIZES.values()):
        pair = grammar.sentence()
        if seen.isdisjoint(pair):
            seen.update(pair)
            pairs.append(pair)
    # Short sentences run out first, so shuffle to give every set its share of them.
    pairs.sort(key=lambda _: grammar.random())
    return {name: [pairs.pop() for _ in range(size)] for name, size in SIZES.items()}


def draw_dictionary(grammar: Grammar) -> list[Pair]:
    forms = sorted(grammar.translations, key=lambda _: grammar.random())
    pairs = list(words.FUNCTION_WORDS)
    for french in forms[: round(DICTIONARY_SHARE * len(forms))]:
        pairs += [(french, english) for english in grammar.translations[french]]
        if french in words.OTHER_SENSES:
            pairs.append((french, words.OTHER_SENSES[french]))
    return sorted(pairs, key=lambda pair: pair[0])


def example_files(seed: int = 0) -> dict[str, str]:
    grammar = Grammar(seed)
    sets = draw_sets(grammar)
    files = {
        "mono.fr": [french for french, _ in sets["french"]],
        "mono.en": [english for _, english in sets["english"]],
        "test.fr": [french for french, _ in sets["test"]],
        "test.en": [english for _, english in sets["test"]],
        "dict.fr-en.tsv": ["\t".join(pair) for pair in draw_dictionary(grammar)],
    }
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


if __name__ == "__main__":
    for name, text in example_files().items():
        (FOLDER / name).write_bytes(text.encode())
