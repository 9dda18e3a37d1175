"""The constants by which a model adapts to text that is unlike its corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from temos.shared.arrays.storage import Hyperparameters

# A blend gives each view of a document its share. Then come the weights of its calibration: of the
# blend's log-odds, its logarithm less the best one's, and that of the corpus's descriptors a text.
# "uncut" is what a long text gains in log-odds where the corpus is too long for passages.
OF_TITLES = {
    **{"whole": 0.5, "passages": 0.75, "thesaurus": 0.25, "longer": 0.0},
    **{"constant": 0.28, "log-odds": 0.7, "behind the best": 0.54, "descriptors": 0.66},
}
OF_TEXTS = {
    **{"whole": 0.5, "passages": 0.35, "thesaurus": 0.15, "longer": 0.2},
    **{"constant": 1.0, "log-odds": 0.97, "behind the best": 0.06, "descriptors": 0.0},
    "uncut": 0.25,
}
WITH_LONGER = {
    **{"whole": 0.6, "passages": 0.75, "thesaurus": 0.25, "longer": 0.45},
    **{"constant": 1.03, "log-odds": 1.0, "behind the best": 0.14, "descriptors": 0.37},
}


@dataclass(frozen=True)
class AdaptationHyperparameters(Hyperparameters):
    group = "adaptation"
    enough_documents: int = 50
    """Nothing is wholly familiar to a smaller corpus."""
    shortness_power: float = 0.25
    least_coverage: float = 0.35
    coverage_smoothing: float = 0.4
    # Below this likeness, or this reach, the thesaurus gets a share.
    enough_likeness: float = 0.4
    enough_reach: float = 0.75
    reach_for_unlike: float = 0.25
    """In a narrow corpus, a document that is like none needs up to so much more reach."""
    leaning_by_reach: float = 2
    most_leaning: float = 0.9
    least_share: float = 0.05
    """A view with less weight is not worth its time."""

    longer_by: float = 2
    """A familiar text is cut into passages at so many times the corpus's longest length."""
    long_likeness: float = 0.35
    """One with at most this likeness is cut as soon as it is longer."""
    passage_length: float = 0.7
    """A passage has at least this share of the corpus's usual length."""
    shortest_passage: int = 40
    passage_characters: int = 16_000
    """As many passages are scored as fit into these, within the next two limits."""
    fewest_passages: int = 9
    most_passages: int = 24
    half_weight_at: float = 4
    """The passage at this place counts half as much as the first."""
    candidates: int = 48

    of_titles: Mapping[str, float] = field(default_factory=OF_TITLES.copy)
    of_texts: Mapping[str, float] = field(default_factory=OF_TEXTS.copy)
    with_longer: Mapping[str, float] = field(default_factory=WITH_LONGER.copy)

    letterhead_tokens: int = 300
    """A letterhead is looked for in so many opening tokens."""
    letterhead_terms: int = 3
    """A document bears the letterhead if it has so many of its terms."""
