import random

import pytest

import temos
from benchmarks import faults
from temos.shared.operations.demo import corpus_path, thesaurus_path
from tests.support.cluster import Cluster


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_kind_of_fault_leaves_each_document_its_one_right_result(database, tmp_path, request):
    if database == "postgresql" and request.config.getoption("pgbouncer"):
        database = "pgbouncer"
    documents, chance = list(temos.read(corpus_path)), random.Random(7)
    with Cluster(database, tmp_path / "log", chance) as cluster:
        kinds = len(cluster.faults()) + 1
        outcome = faults.run(
            cluster,
            thesaurus_path,
            documents,
            documents,
            faults=kinds,
            batch_size=800,
            chance=chance,
        )
    assert outcome.wrong == []
    assert outcome.documents == 800 * kinds
    assert len(outcome.seconds) == kinds
