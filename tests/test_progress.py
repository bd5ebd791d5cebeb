"""The estimate of the time left."""

from situspace.io.files import write_json
from situspace.study.config import load_study
from situspace.study.progress import describe_progress


def test_the_time_left_is_shared_among_the_jobs_that_can_still_run(small):
    study = load_study([small / "tiny.yaml"])
    record = {"identity": "a", "epochs": 1, "seconds": 120, "time": 0}
    write_json(study.paths.progress(study.settings.models[0]), record)
    to_train = dict(zip(map(str, study.settings.models), "ab", strict=True))
    assert "1 of 6 epochs, about 10 min left on one core" in describe_progress(study, to_train)
    assert describe_progress(study, to_train, jobs=8).endswith("about 5 min left with 2 running")
