import subprocess
import sys

from temos.shared.operations.job_registry import KINDS

STORED_BY_0_1_0 = {
    "categories": {"categories": [{"name": "fish", "keywords": ["cod"]}]},
    "clusters": {"by": "terms", "count": None},
    "compare_models": {"models": ["a", "b"]},
    "corpus": {"language": "lt", "encoding": None},
    "coverage": {},
    "demo": {},
    "entities": {},
    "entity_examples": {"language": None, "encoding": "cp1257"},
    "evaluate": {"models": ["a"], "language": None, "encoding": None},
    "import_model": {"activate": True},
    "parallel": {"language": None, "encoding": None},
    "reindex": {},
    "terms": {},
    "thesaurus": {},
    "train": {},
    "translations": {"source": "en", "target": None, "threshold": 0.7},
}


def test_jobs_that_waited_during_an_upgrade_keep_their_parameters():
    for kind, parameters in STORED_BY_0_1_0.items():
        assert vars(KINDS[kind](**parameters)).items() >= parameters.items()


def test_the_jobs_and_the_commands_that_need_no_model_load_no_heavy_library():
    script = (
        "import sys, temos.shared.operations.job_registry;"
        "from temos.cli import add, changes, document, export, model, project, prune, token;"
        "print({'numba', 'scipy', 'sklearn', 'pycrfsuite', 'tantivy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True) == "set()\n"
