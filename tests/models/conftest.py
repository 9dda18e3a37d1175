import pytest

from shared import demo
from shared.formats.reading import read_paths
from shared.models.model import Model
from shared.models.settings import TrainingSettings
from shared.models.training import train
from shared.thesaurus.reading import read_thesaurus_path


@pytest.fixture(scope="package")
def thesaurus():
    return read_thesaurus_path(demo.thesaurus_path)


@pytest.fixture(scope="package")
def corpus():
    return list(read_paths([demo.corpus_path]))


@pytest.fixture(scope="package")
def trained(thesaurus, tmp_path_factory):
    def trained(documents, thesaurus=thesaurus, **settings):
        folder = tmp_path_factory.mktemp("model")
        train(documents, thesaurus, folder, TrainingSettings("en", **settings))
        return Model.open(folder)

    return trained


@pytest.fixture(scope="package")
def model(trained, corpus):
    return trained(corpus)
