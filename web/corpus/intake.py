"""How pages and the API alike turn labelled documents into a job."""

from flask import request

from temos.shared.store.tables.projects import Project
from temos.shared.store.tables.work import Job
from temos.shared.training.corpus_job import AddCorpus, wanted_languages
from temos.web.core.context import service
from temos.web.core.inputs import is_set, reading_options, sent_files, short_text


def accept_corpus(project: Project) -> Job:
    written = short_text("only_languages", " ".join(request.values.getlist("only_languages")))
    adding = AddCorpus(is_set("replace"), wanted_languages(written or ""), **reading_options())
    return adding.submit(service(), project, sent_files("files"))
