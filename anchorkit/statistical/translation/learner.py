"""The steps of training. Whatever comes in twos is in the order of the two texts."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from anchorkit.errors import InputError
from anchorkit.statistical.translation.decipherment import Decipherment
from anchorkit.statistical.translation.decoder import WEIGHTS, Decoder
from anchorkit.statistical.translation.direction import Direction
from anchorkit.statistical.translation.fluency import Fluency
from anchorkit.statistical.translation.links import Links
from anchorkit.statistical.translation.phrases import Bitext, PhrasePairs
from anchorkit.statistical.translation.rows import Rows
from anchorkit.statistical.translation.seeds import GUESSED_WORDS, dictionary_links, seed_links
from anchorkit.statistical.translation.side import Side, length_ratio
from anchorkit.statistical.translation.spelling import han_variants, main_script, script
from anchorkit.statistical.translation.table import PhraseTable
from anchorkit.statistical.translation.transliteration import Transliterator
from anchorkit.statistical.translation.tuning import with_length
from anchorkit.statistical.words.aligner import DICTIONARY_COUNT, STEM_LENGTH

_LONGEST_PHRASE = 4
_QUICK_BEAM = 5
# In so few pairs, the HMM's liking for the next word would outweigh the words themselves.
_FEW_PAIRS, _ROUNDS_FOR_FEW_PAIRS = 200, {"model1_rounds": 10, "hmm_rounds": 1}
_LENGTH_SAMPLE = 4000  # Words.
_SPELLER_SECONDS = 10  # With less time left than this, words in another script are only copied.
_GUESSES_A_SECOND = 600


class Learner:
    def __init__(
        self,
        sentences: Sequence[Sequence[str]],
        entries: list[tuple[str, str]],
        seed: int = 0,
        deadline: float = math.inf,
    ) -> None:
        """`entries` are the dictionary's, with the first language on the left."""
        if not all(sentences):
            raise InputError("One of the texts has no words. Give files of one sentence a line.")
        if variants := han_variants({word for entry in entries for word in entry}):
            spelt = (product(variants.get(a, [a]), variants.get(b, [b])) for a, b in entries)
            entries = [entry for ways in spelt for entry in ways]
        first, second = (
            Side(sentences[n], list(dict.fromkeys(entry[n] for entry in entries))) for n in (0, 1)
        )
        self.sides = first, second
        self.listed = dictionary_links(first, second, entries)
        has_time = deadline - time.monotonic() > _SPELLER_SECONDS
        self.spellers = self._learn_spellers() if has_time else None
        self.length_ratio = length_ratio(first, second)
        self._seed, self._random = seed, np.random.default_rng(seed)

    def decipher(self, deadline: float = math.inf) -> Decipherment:
        words = int(np.clip((deadline - time.monotonic()) * _GUESSES_A_SECOND, 100, GUESSED_WORDS))
        seeds = seed_links(*self.sides, self.listed, self.spellers, words)
        decipherment = Decipherment(*self.sides, seeds, self._seed)
        decipherment.run(deadline)
        return decipherment

    def direction(self, source: int, pairs: PhrasePairs) -> Direction:
        """`pairs` go from the first language to the second, whichever is the source."""
        own, other = self.sides[source], self.sides[1 - source]
        table = PhraseTable.score(pairs.turned() if source else pairs)
        direction = Direction(
            own.language,
            other.language,
            Decoder(table, self._fluencies[1 - source], WEIGHTS),
            own.affixes,
            self.spellers[source] if self.spellers else None,
            self._capitals_carry[source],
        )
        sample = own.text.sample(_LENGTH_SAMPLE, self._random)
        return with_length(direction, sample, self.length_ratio ** (-1 if source else 1))

    def back_translate(self, direction: Direction, source: int, words: int) -> PhrasePairs:
        """The phrase pairs of a sample of one text and its translation, aligned afresh."""
        text = self.sides[source].text.sample(words, self._random)
        both = [text, direction.search_ids(text, beam=_QUICK_BEAM).text]
        first, second = both[::-1] if source else both
        bitext = Bitext.aligned(first, second, model1_rounds=2, hmm_rounds=2)
        return bitext.phrase_pairs(_LONGEST_PHRASE)

    def parallel_pairs(self, first: Rows, second: Rows) -> PhrasePairs:
        """The phrase pairs of sentences that really translate each other. They set the length."""
        self.length_ratio = len(second.ids) / len(first.ids)
        stems = tuple(np.array([w[:STEM_LENGTH] for w in s.language.words]) for s in self.sides)
        prior = self._listed_words.times(DICTIONARY_COUNT)
        rounds = _ROUNDS_FOR_FEW_PAIRS if first.size < _FEW_PAIRS else {}
        bitext = Bitext.aligned(first, second, prior=prior, stems=stems, **rounds)
        return bitext.phrase_pairs(_LONGEST_PHRASE + 1)

    @cached_property
    def _fluencies(self) -> list[Fluency]:
        return [Fluency.learn(side.text, side.classes) for side in self.sides]

    @cached_property
    def _listed_words(self) -> Links:
        first, second = (len(side.language.words) for side in self.sides)
        return self.listed.where((self.listed.left < first) & (self.listed.right < second))

    def _learn_spellers(self) -> list[Transliterator] | None:
        first, second = languages = [side.language for side in self.sides]
        scripts = [main_script(own.words[n] for n in own.common_words(1000)) for own in languages]
        if scripts[0] == scripts[1]:
            return None
        ids = np.transpose(self._listed_words[:2]).tolist()
        pairs = ((first.words[a], second.words[b]) for a, b in ids)
        return Transliterator.learn_both([p for p in pairs if list(map(script, p)) == scripts])

    @cached_property
    def _capitals_carry(self) -> list[bool]:
        """False for a language in which many listed words have a capital that the other's lack."""
        first, second = (side.language for side in self.sides)
        seen = self.listed.where(
            (self.listed.left < first.seen) & (self.listed.right < second.seen)
        )
        firsts = [(first.forms[a][0], second.forms[b][0]) for a, b in np.transpose(seen[:2])]
        lost = (sum(pair[n].isupper() and pair[1 - n].islower() for pair in firsts) for n in (0, 1))
        return [4 * count <= len(firsts) for count in lost]
