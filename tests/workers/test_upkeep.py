from temos.shared.review import vouching
from temos.workers.upkeep import Upkeep


def test_a_failing_fit_rests_and_holds_up_no_other_project(service, monkeypatch):
    tried = []

    def refit(_service, project_id):
        tried.append(project_id)
        return 1 / project_id > 0

    monkeypatch.setattr(vouching, "unfitted", lambda _: [0, 1])
    monkeypatch.setattr(vouching, "refit", refit)
    monkeypatch.setattr("temos.workers.upkeep._LOOK_SECONDS", 60)
    upkeep = Upkeep(service)
    assert upkeep.advance() and upkeep.advance()
    assert tried == [0, 1, 1]
