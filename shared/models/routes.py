"""Which languages a model serves, and by which route."""

from typing import TYPE_CHECKING, NamedTuple

from shared.models import prior
from shared.models.method import Scorer

if TYPE_CHECKING:
    from shared.models.model import Model


class Route(NamedTuple):
    name: str
    """What `Indexed.route` says."""
    scorer: Scorer


def served_languages(model: "Model") -> list[str]:
    others = *model.trained_languages, *model.thesaurus.languages, *model.report["lexicons"]
    return sorted({model.language, *others})


def route_for(model: "Model", language: str) -> Route:
    """Called once for each served language, when its first document comes."""
    bridge = model.report["lexicons"].get(language)
    if bridge and bridge["own_share"] < 1:
        return _through_lexicon(model, language, bridge["into"], bridge["own_share"])
    if language in model.trained_languages:
        return Route("corpus", model.scorer(language))
    reader = model.reader(language)
    return Route("thesaurus", prior.Scorer(model.part(language), model.thesaurus, reader))


def _through_lexicon(model: "Model", language: str, target: str, own_share: float) -> Route:
    from shared.crosslingual.scoring import Blended, Carried, lexicon_of

    carried = Carried(lexicon_of(model, language, target), model.scorer(target))
    if own_share:
        return Route(
            f"corpus+lexicon:{target}", Blended(model.scorer(language), carried, own_share)
        )
    return Route(f"lexicon:{target}", carried)
