"""Annif's side: Omikuji Bonsai, on files in Annif's own formats, made before the clock starts."""

from pathlib import Path

from benchmarks.annif import measuring
from benchmarks.annif.measuring import (
    SUGGESTIONS,
    Cost,
    DataSet,
    Result,
    Task,
    read_lines,
)
from temos.shared.core.documents import Suggestion
from temos.shared.core.machine import cores
from temos.shared.thesaurus.reading import read_thesaurus_path

PROJECT = """\
[{name}]
name={name}
language={language}
vocab=thesaurus
backend=omikuji
analyzer=snowball({stemmer})
cluster_balanced=False
cluster_k=100
max_depth=3
ngram=2
min_df={least_documents}
transform=limit(5000)
"""
PROJECTS = Path("data", "projects")
STEMMERS = {"en": "english", "de": "german"}
LEAST_DOCUMENTS = {"eurlex": 5, "tibsid": 2}
"""Most of a library's subjects have few records, so Annif keeps rarer terms there."""
PUNKT_TABLES = ["collocations.tab", "sent_starters.txt", "abbrev_types.txt", "ortho_context.tab"]


def measure(task: Task) -> Result:
    folder, data = task.folder, task.data
    _configure(folder, data)
    train = _write_corpus(folder / "train.tsv", *data.train)
    _annif(task, "load-vocab", "thesaurus", _write_vocabulary(task), "--language", data.language)
    training = _annif(task, "train", data.name, train, "--jobs", str(cores()))
    # Annif keeps its training matrix beside the model, which does not need it.
    (folder / PROJECTS / data.name / "omikuji-train.txt").unlink()
    return index(task, training)


def index(task: Task, training: Cost) -> Result:
    folder, output = task.folder, task.folder / "output.jsonl"
    dev = _write_corpus(folder / "dev.tsv", task.data.dev)
    output.unlink(missing_ok=True)
    options = f"-l{SUGGESTIONS}", "--no-include-doc", "-O", output
    return Result(
        training=training,
        indexing=_annif(task, "index", task.data.name, dev, *options),
        model_megabytes=measuring.megabytes(folder / PROJECTS / task.data.name),
        suggestions=[
            [Suggestion(hit["uri"], hit["score"], False) for hit in line["results"]]
            for line in read_lines(output)
        ],
    )


def _annif(task: Task, *arguments: str | Path) -> Cost:
    environment = {
        "ANNIF_PROJECTS": str(task.folder / "projects.cfg"),
        "ANNIF_DATADIR": str(task.folder / "data"),
        "NLTK_DATA": str(task.folder / "nltk"),
    }
    return measuring.run([task.annif, *arguments], environment, task.folder / "log.txt")


def _configure(folder: Path, data: DataSet) -> None:
    settings = {"stemmer": STEMMERS[data.language], "least_documents": LEAST_DOCUMENTS[data.name]}
    (folder / "projects.cfg").write_text(PROJECT.format(**data._asdict(), **settings))
    # With empty tables NLTK downloads nothing. They only list the abbreviations that keep a dot.
    tables = folder / "nltk" / "tokenizers" / "punkt_tab" / "english"
    tables.mkdir(parents=True)
    for name in PUNKT_TABLES:
        (tables / name).touch()


def _write_vocabulary(task: Task) -> Path:
    thesaurus, path = read_thesaurus_path(task.data.thesaurus), task.folder / "thesaurus.tsv"
    rows = (
        f"<{uri}>\t{thesaurus.label(uri, task.data.language)}\n" for uri in thesaurus.descriptors
    )
    path.write_text("".join(rows), encoding="utf-8")
    return path


def _write_corpus(path: Path, *sources: Path) -> Path:
    """As TSV, which Annif reads quickest: it checks each line of JSON against a schema."""
    with path.open("w", encoding="utf-8") as file:
        for act in read_lines(*sources):
            text = " ".join(f"{act['title']} {act['text']}".split())
            print(text, " ".join(f"<{uri}>" for uri in act["descriptors"]), sep="\t", file=file)
    return path
