"""A document's result as users get it, the same from the command line and from the API."""

from collections.abc import Container, Sequence
from typing import Any, Protocol

from temos.shared.core.documents import Failure, Indexed, ReadingWarning, Suggestion


class Labeller(Protocol):
    """What results need of a thesaurus."""

    def naming(self, uri: str, language: str) -> dict[str, str]: ...

    def sure_broader(
        self, suggestions: Sequence[Suggestion], excluded: Container[str]
    ) -> tuple[str, float] | None: ...


def shown(suggestions: Sequence[Suggestion], limit: int | None) -> Sequence[Suggestion]:
    """The assigned descriptors or, with a limit, the best so many."""
    if limit is None:
        return [suggestion for suggestion in suggestions if suggestion.assigned]
    return suggestions[:limit]


def warning_lines(warnings: Sequence[ReadingWarning]) -> list[dict[str, str]]:
    return [{"code": code.value, "message": message} for code, message in warnings]


def result_line(
    outcome: Indexed | Failure,
    model: str | None,
    labeller: Labeller,
    excluded: Container[str],
    limit: int | None = None,
) -> dict[str, Any]:
    """The suggestions are without the `excluded` descriptors, and so is the broader class."""
    line: dict[str, Any] = {"id": outcome.id, "language": outcome.language, "model": model}
    if isinstance(outcome, Failure):
        return line | {"error": outcome.message, "reason": outcome.reason.value}
    descriptors = [
        {"uri": uri, **labeller.naming(uri, outcome.language), "score": score, "assigned": assigned}
        for uri, score, assigned in shown(outcome.suggestions, limit)
    ]
    warnings = warning_lines(outcome.warnings)
    line["revision"] = outcome.revision
    line |= {"route": outcome.route, "familiarity": outcome.familiarity}
    if outcome.state:
        line |= {"certainty": outcome.certainty, "state": outcome.state.value}
    if broader := labeller.sure_broader(outcome.suggestions, excluded):
        uri, score = broader
        line["broader"] = {"uri": uri, **labeller.naming(uri, outcome.language), "score": score}
    return line | {"descriptors": descriptors, "warnings": warnings}
