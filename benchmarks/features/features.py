"""What is timed: for each feature, a case for each interface that it has."""

import temos
from benchmarks.features import cases
from benchmarks.features.bench import sent
from benchmarks.features.cases import SUGAR, Feature

QUERY = "import licences for sugar"
CATEGORIES = {"EU law": ["Commission", "regulation"], "statutes": ["įstatymas", "straipsnis"]}

FEATURES = {
    "help": Feature(command=lambda b: b.command("--help")),
    "index-text": Feature(
        command=lambda b: b.command("index", b.trained, b.inputs.text_file),
        python=lambda b: b.python(cases.index_all, b.trained, b.inputs.text_file),
        http=lambda b: cases.suggest(b, explain=False),
    ),
    "index-pdf": cases.index_file(lambda b: b.inputs.pdf),
    "index-scan": cases.index_file(lambda b: b.inputs.scan),
    "index-marc": cases.index_file(lambda b: b.inputs.marc),
    "enrich-marc": cases.enrich(lambda b: b.inputs.marc),
    "enrich-table": cases.enrich(lambda b: b.inputs.table),
    "index": Feature(
        command=lambda b: b.command("index", b.trained, b.inputs.documents, "--format", "jsonl"),
        python=lambda b: b.python(cases.index_all, b.trained, b.inputs.documents),
        http=cases.suggest_batches,
    ),
    "explain": Feature(
        command=lambda b: b.command("index", b.trained, b.inputs.text_file, "--explain"),
        python=lambda b: b.python(cases.explain_all, b.trained, b.inputs.text),
        http=lambda b: cases.suggest(b, explain=True),
        page=lambda b: b.page(f"/projects/{b.trained}/try", "POST", data={"text": b.inputs.text}),
    ),
    "segment": Feature(
        command=lambda b: b.command("segment", b.inputs.text_file, "--topics"),
        http=lambda b: b.call(f"/documents/{b.document}/structure"),
        page=lambda b: b.page(f"/documents/{b.document}"),
    ),
    "upload": Feature(
        command=lambda b: b.command("add", b.with_model(), b.inputs.documents),
        http=lambda b: cases.batch_life(b)["upload"],
        page=lambda b: b.page(f"/projects/{b.trained}/upload"),
    ),
    "submit": Feature(
        lambda b: cases.submit(b, b.inputs.documents), cases.send, served="command python"
    ),
    "harvest": Feature(command=cases.harvest, served="command"),
    "put": cases.by_id("put"),
    "get": cases.by_id("get", lambda b: b.page(f"/projects/{b.filled}/batches")),
    "erase": cases.by_id("delete"),
    "feed": Feature(
        command=lambda b: b.command("changes", b.filled),
        python=lambda b: b.python(list, b.client.changes(b.filled)),
        http=cases.feed,
        served="python",
    ),
    "job-start": Feature(http=cases.idle_jobs),
    "results": Feature(
        http=lambda b: b.once(f"/batches/{b.batch}/results?format=jsonl"),
        page=lambda b: b.page(f"/batches/{b.batch}"),
    ),
    "delete-batch": Feature(
        http=lambda b: cases.batch_life(b)["delete"],
        page=lambda b: b.page(f"/batches/{b.batch}/delete"),
    ),
    "delete-project": Feature(
        lambda b: b.command("project", "delete", cases.unindexed(b), "--yes")
    ),
    "reindex": Feature(
        command=lambda b: b.command("model", "reindex", cases.unindexed(b)), http=cases.reindex
    ),
    "thesaurus-import": Feature(
        http=lambda b: b.job(
            f"/projects/{b.empty_project()}/thesaurus", files=sent("file", b.inputs.size.thesaurus)
        ),
    ),
    "thesaurus-lookup": Feature(
        http=lambda b: b.call(f"/projects/{b.trained}/thesaurus/terms?q=suga"),
        page=lambda b: b.page(f"/projects/{b.trained}/thesaurus"),
    ),
    "thesaurus-concept": Feature(
        http=lambda b: b.call(f"/projects/{b.filled}/thesaurus/concept?uri={SUGAR}"),
        page=lambda b: b.page(f"/projects/{b.filled}/thesaurus/concept?uri={SUGAR}"),
    ),
    "corpus-import": Feature(
        http=lambda b: b.job(f"/projects/{b.trained}/corpus", files=sent("files", b.inputs.corpus)),
        page=lambda b: b.page(f"/projects/{b.trained}/corpus"),
    ),
    "train-thesaurus": Feature(
        command=lambda b: b.command("train", b.new_name(), "--thesaurus", b.inputs.size.thesaurus),
        python=lambda b: b.python(temos.train, b.new_name(), [], thesaurus=b.inputs.size.thesaurus),
        http=lambda b: cases.train_by_http(b, b.empty_project(), b.inputs.size.thesaurus),
    ),
    "train": Feature(
        command=lambda b: cases.training(b, "command")[1],
        python=lambda b: cases.training(b, "python")[1],
        http=lambda b: cases.training(b, "http")[1],
        page=lambda b: b.page(cases.model_path(b)),
    ),
    "import-undo": Feature(
        command=lambda b: cases.undo(b, "command"),
        python=lambda b: cases.undo(b, "python"),
        http=lambda b: cases.undo(b, "http"),
        page=lambda b: b.page(f"/projects/{b.trained}/imports"),
    ),
    "evaluate": Feature(
        command=lambda b: b.command("eval", b.trained, b.inputs.test_set),
        python=lambda b: b.python(temos.evaluate, b.trained, b.inputs.test_set),
        http=lambda b: b.job(
            f"{cases.model_path(b)}/evaluations", files=sent("files", b.inputs.test_set)
        ),
    ),
    "model-export": Feature(
        command=lambda b: b.command("model", "export", b.trained, b.site.home / "model.tar"),
        http=lambda b: b.once(f"{cases.model_path(b)}/export"),
    ),
    "model-import": Feature(
        command=lambda b: b.command("model", "import", b.new_name(), b.model),
        http=lambda b: b.job(f"/projects/{b.empty_project()}/models", files=sent("file", b.model)),
    ),
    "export-jsonl": cases.export_as("jsonl"),
    "export-xlsx": cases.export_as("xlsx"),
    "export-marcxml": cases.export_as("marcxml"),
    "search-index": Feature(
        command=lambda b: b.command("search", b.filled, "--rebuild"),
        http=lambda b: cases.batch_life(b)["search"],
    ),
    "search": Feature(
        command=lambda b: b.command("search", b.filled, QUERY),
        http=lambda b: b.call(f"/projects/{b.filled}/search", params={"q": QUERY}),
        page=lambda b: b.page(f"/projects/{b.filled}/search", params={"q": QUERY}),
    ),
    "similar": Feature(http=lambda b: b.call(f"/documents/{b.document}/similar")),
    "translations": cases.analysis(
        "translations",
        lambda b: b.command("translations", b.trained, b.inputs.documents, b.inputs.documents),
        source="lt",
    ),
    "terms": cases.analysis("terms", lambda b: b.command("terms", b.inputs.readable)),
    "entities": cases.analysis("entities", lambda b: b.command("entities", b.inputs.documents)),
    "clusters": cases.analysis("clusters", lambda b: b.command("clusters", b.filled)),
    "categories": cases.analysis(
        "categories",
        lambda b: b.command(
            "categories", b.filled, *(f"{name}: {', '.join(it)}" for name, it in CATEGORIES.items())
        ),
        categories=[{"name": name, "keywords": it} for name, it in CATEGORIES.items()],
    ),
    "coverage": cases.analysis(
        "coverage", lambda b: b.command("segment", b.inputs.documents, "--coverage"), "languages"
    ),
    "analysis-download": Feature(
        command=lambda b: cases.download(b, "command"), http=lambda b: cases.download(b, "http")
    ),
    "backup": Feature(
        command=lambda b: b.command(
            "backup", b.site.home / "again.backup", TEMOS_HOME=str(cases.backup(b).with_suffix(""))
        )
    ),
    "restore": Feature(
        command=lambda b: b.command(
            "restore", cases.backup(b), TEMOS_HOME=str(b.site.home / "restored")
        )
    ),
    "prune": Feature(command=cases.prune),
    "start": Feature(command=cases.start),
    "doctor": Feature(command=lambda b: b.command("doctor"), served="command"),
    "tokens": Feature(
        command=lambda b: b.command("token", "list"),
        http=lambda b: b.call("/tokens"),
    ),
    # These come last, as workers go on scoring documents again after a review.
    "review-queue": Feature(
        http=lambda b: b.call(f"/projects/{b.filled}/reviews"),
        page=lambda b: b.page(f"/projects/{b.filled}/review"),
    ),
    "revision": Feature(http=cases.revision),
    "review": Feature(
        http=lambda b: b.repeated(cases.reviewer(b)),
        page=lambda b: b.page(f"/documents/{b.document}/review"),
    ),
    "quality": Feature(
        http=lambda b: b.call(f"/projects/{b.filled}/quality"),
        page=lambda b: b.page(f"/projects/{b.filled}/quality"),
    ),
    "bulk-edit": Feature(
        http=lambda b: cases.bulk_edit(b)["edit"],
        page=lambda b: b.page(f"/projects/{b.filled}/bulk-edits?batch={b.batch}"),
    ),
    "bulk-undo": Feature(http=lambda b: cases.bulk_edit(b)["undo"]),
}
