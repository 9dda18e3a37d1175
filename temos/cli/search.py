"""`temos search`"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import click

from temos.api.opening import open_project
from temos.cli.terminal import EXISTING_PATH, note, print_jsonl, printable, progress_bar
from temos.shared.batches import collection
from temos.shared.search.query_files import read_queries
from temos.shared.search.request import MAX_DEPTH, Facet, Request, Results, SearchMethod, Weighting
from temos.shared.search.searching import Search, catch_up
from temos.shared.service.service import Service
from temos.shared.store.paging import Window

_TREC_DEPTH = 1_000
_PAGE = 10


@click.command()
@click.argument("project_name", metavar="PROJECT")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option(
    "--queries", type=EXISTING_PATH, help="A file of queries, each with an id and a text."
)
@click.option("--format", "form", type=click.Choice(["text", "jsonl", "trec"]), default="text")
@click.option("--limit", type=click.IntRange(1, MAX_DEPTH), help="Hits: 10, or 1000 for trec.")
@click.option("--descriptor", multiple=True, help="Only with it or one of its narrower terms.")
@click.option("--domain", multiple=True)
@click.option("--language", multiple=True)
@click.option("--year", multiple=True)
@click.option("--batch", multiple=True)
@click.option("--entity", multiple=True, help="Such as 'ORG:European Commission'.")
@click.option("--state", multiple=True, help="waiting, accepted or finished.")
@click.option("--facets", is_flag=True, help="Print the facets' counts in place of the hits.")
@click.option(
    "--method", type=click.Choice([*map(str, SearchMethod)]), default=SearchMethod.FUSION.value
)
@click.option("--weighting", type=click.Choice([*map(str, Weighting)]), default="bm25")
@click.option("--feedback", is_flag=True, help="Add words from the best hits to the query.")
@click.option("--rebuild", is_flag=True, help="Make this host's index again from the database.")
def command(
    project_name: str,
    words: tuple[str, ...],
    queries: Path | None,
    form: str,
    limit: int | None,
    facets: bool,
    method: str,
    weighting: str,
    feedback: bool,
    rebuild: bool,
    **values: tuple[str, ...],
) -> None:
    """Search a project's stored documents. A query may have "phrases", AND, OR and NOT."""
    filters = {Facet(name): chosen for name, chosen in values.items() if chosen}
    searches = bool(words or queries or filters or facets)
    if (words and queries) or not (searches or rebuild):
        raise click.UsageError("give either a QUERY or --queries FILE")
    if facets and form == "trec":
        raise click.UsageError("the trec format has no place for --facets")
    texts = read_queries(queries) if queries else {"1": " ".join(words)}
    service, project = open_project(project_name)
    with progress_bar() as progress:
        catch_up(service, project, progress, rebuild=rebuild)
    if not searches:
        return
    search = Search(service, project)
    common = Request("", filters, None, SearchMethod(method), Weighting(weighting), feedback)
    for query_id, text in texts.items():
        request = replace(common, text=text)
        if form == "trec":
            lines = _trec_lines(service, search, query_id, request, limit or _TREC_DEPTH)
            click.echo("".join(lines), nl=False)
            continue
        results = search.results(request, Window(1, limit or _PAGE))
        for typed, word in results.corrections.items():
            note(f"No document has '{typed}'; searched for '{word}'.")
        if form == "jsonl":
            heading = {"query": query_id} if queries else {}
            print_jsonl(heading | line for line in _json_lines(results, facets))
        else:
            click.echo(f"== {printable(query_id)}\n" if queries else "", nl=False)
            _print_facets(results) if facets else _print_hits(results)


def _trec_lines(
    service: Service, search: Search, query_id: str, request: Request, depth: int
) -> Iterator[str]:
    """An id stands once in a query's run, and has no spaces, or trec_eval refuses the run."""
    ranked = search.ranked(request, depth)
    with service.database.read() as session:
        names = collection.names(session, [document_id for document_id, _ in ranked])
    scores: dict[str, float] = {}
    for document_id, score in ranked:
        if document_id in names:
            scores.setdefault(_unspaced(names[document_id]), score)
    for rank, (name, score) in enumerate(scores.items(), 1):
        # Evaluators sort by score alone, so ties must be broken in it.
        yield f"{_unspaced(query_id)} Q0 {name} {rank} {score + (depth - rank) * 1e-7:.7f} temos\n"


def _unspaced(name: str) -> str:
    return name if name.isalnum() else "_".join(printable(name).split())


def _json_lines(results: Results, facets: bool) -> list[dict[str, object]]:
    if facets:
        counts = results.facets.items()
        return [{"facet": facet, **asdict(count)} for facet, listed in counts for count in listed]
    return [
        asdict(hit) | {"snippet": "".join(it.text for it in hit.snippet)} for hit in results.hits
    ]


def _print_hits(results: Results) -> None:
    for hit in results.hits:
        click.secho(_one_line(f"{hit.id}  {hit.title}").rstrip(), bold=True)
        marked = (
            click.style(_one_line(it.text), underline=it.marked or None) for it in hit.snippet
        )
        click.echo(f"    {''.join(marked)}")
    note(f"{results.total:,} found.")


def _print_facets(results: Results) -> None:
    for facet, counts in results.facets.items():
        for count in counts:
            click.echo(f"{facet}\t{count.documents}\t{_one_line(count.label)}")


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ")
