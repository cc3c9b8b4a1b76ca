import numpy as np

FOUR_LINES = ["the cat sat on the mat", "the dog sat", "a cat saw the dog", "the dog ran"]


def zipf_lines(count, seed):
    generator = np.random.default_rng(seed)
    lengths = generator.integers(1, 15, count)
    return [" ".join(f"w{rank}" for rank in generator.zipf(1.4, length)) for length in lengths]
