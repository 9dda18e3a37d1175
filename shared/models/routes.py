"""Which languages a model serves, and by which route."""

from typing import TYPE_CHECKING, NamedTuple

from shared.models.method import Scorer, method_named

if TYPE_CHECKING:
    from shared.models.model import Model


class Route(NamedTuple):
    name: str
    """What `Indexed.route` says."""
    scorer: Scorer


def served_languages(model: "Model") -> list[str]:
    return sorted({model.language, *model.trained_languages, *model.thesaurus.languages})


def route_for(model: "Model", language: str) -> Route:
    """Called once for each served language, when its first document comes."""
    if language in model.trained_languages:
        return Route("corpus", model.scorer(language))
    labels = method_named("labels").Scorer({}, model.thesaurus, model.reader(language))
    return Route("thesaurus", labels)
