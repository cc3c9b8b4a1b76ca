"""Documents with known sentence links, and the score of an alignment against those."""

import json
import random

from anchorkit.text.lines import read_lines


def read_links(path):
    """Lines such as `[0]:[0, 1]`."""
    return [tuple(tuple(json.loads(side)) for side in line.split(":")) for line in read_lines(path)]


def strict_f1(found, gold):
    """Only exact links count. As in Vecalign, recall ignores unpaired lines."""
    found, gold = ({(tuple(link[0]), tuple(link[1])) for link in links} for links in (found, gold))
    paired = {link for link in gold if all(link)}
    precision, recall = len(found & gold) / len(found), len(found & paired) / len(paired)
    return 2 * precision * recall / (precision + recall) if recall else 0.0


def disturbed(pairs, seed, joins=0.15, drops=0.03, gaps=()):
    """Two documents and their links, made from sentence pairs.

    One side joins neighbouring lines at the rate `joins` and loses one at the rate `drops`.
    `gaps` holds (side, start, end): pairs that the side lacks.
    """
    generator, documents, links, n = random.Random(seed), ([], []), [], 0
    while n < len(pairs):
        side, count = generator.randrange(2), 1
        lacking = [side for side, start, end in gaps if start <= n < end]
        if not lacking and generator.random() < drops:
            lacking = [side]
        while not lacking and count < 3 and generator.random() < joins:
            count += 1
        sides = [list(column) for column in zip(*pairs[n : n + count], strict=True)]
        sides[side] = [" ".join(sides[side])]
        link = []
        for k, document in enumerate(documents):
            start = len(document)
            document += [] if k in lacking else sides[k]
            link.append(tuple(range(start, len(document))))
        links.append(tuple(link))
        n += count
    return *documents, links
