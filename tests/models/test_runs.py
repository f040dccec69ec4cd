import csv

from alight.models import runs


def event(kind, seconds, **content):
    return {"event": kind, "seconds": seconds, "decisions": 10, "flights": 1, **content}


def test_a_log_waits_for_a_half_written_line_and_passes_over_a_damaged_one(tmp_path):
    reporter = runs.Reporter(tmp_path)
    reporter.write(event("progress", 1))
    log = runs.RunLog(reporter.path)
    with reporter.path.open("ab", buffering=0) as file:
        file.write(b'{"event": "check", "seconds": 2, ')
        assert not log.poll()
        file.write(b'"decisions": 20, "flights": 2}\n\xff\0\n[1]\n{}\n')
    reporter.write(event("state", 3, state="paused"))
    assert log.poll()
    assert (len(log.progress), len(log.checks), log.state, log.latest["seconds"]) == (1, 1, "paused", 3)


def test_a_stop_cannot_be_taken_back_and_does_not_reach_the_next_run(tmp_path):
    reporter, heard = runs.Reporter(tmp_path), []
    for command in "pause", "run", "stop", "run":
        runs.command(tmp_path, command)
        heard.append(reporter.command())
    assert heard == ["pause", "run", "stop", "stop"]
    assert runs.Reporter(tmp_path).command() == "run"


def test_only_the_latest_runs_are_kept(tmp_path):
    for _ in range(runs.RUNS_KEPT + 3):
        runs.Reporter(tmp_path).write(event("start", 0))
    assert [int(path.stem) for path in runs.run_files(tmp_path)] == list(range(4, runs.RUNS_KEPT + 4))


def test_the_csv_holds_every_curve_in_order_and_no_text(tmp_path):
    reporter = runs.Reporter(tmp_path)
    reporter.write(event("progress", 2, entropy=0.5, note="=1+1"))
    reporter.write(event("check", 1, landing_rate=0.25, levels={"=level": 1}))
    runs.RunLog(reporter.path).save_csv(tmp_path / "curves.csv")
    text = (tmp_path / "curves.csv").read_text()
    rows = [(row["seconds"], row["landing_rate"], row["entropy"]) for row in csv.DictReader(text.splitlines())]
    assert rows == [("1", "0.25", ""), ("2", "", "0.5")]
    assert "=" not in text
