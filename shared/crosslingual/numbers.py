"""The numbers in a text, which a translation keeps."""

import math
import re
from collections import Counter

# Runs of digits, so that 1,250.5 and 1 250,5 are alike. Leading zeros come and go in dates.
NUMBER = re.compile(r"[1-9][0-9]{0,17}")

Numbers = dict[str, float]


def numbers_of(text: str) -> Numbers:
    """Each number's weight: a long one says more than a short one, a repeated one a little more."""
    counts = Counter(NUMBER.findall(text))
    return {number: min(len(number), 4) * (1 + math.log(n)) for number, n in counts.items()}


def overlap(one: dict[str, float], other: dict[str, float]) -> tuple[float, float]:
    """The weight that both have, and the weight that either has."""
    both = math.fsum(min(one[key], other[key]) for key in one.keys() & other.keys())
    return both, sum(one.values()) + sum(other.values()) - both
