import pytest

from alight.sim import user_code
from alight.sim.errors import AlightError
from alight.sim.user_code import UserCodeError, is_reference, load, their_traceback


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*user_code.sys.path])

    def written(source, name="mine.py", encoding="utf-8"):
        (tmp_path / name).write_text(source, encoding)
        return str(tmp_path / name)

    return written


def test_only_python_files_are_references():
    assert all(map(is_reference, ["a.py:B", r"C:\my work\a.PY:B", " a.py ", "a.py:"]))
    assert not any(map(is_reference, ["ppo", "ppo:gamma=1", "a.onnx", "a:B", "wren@3"]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_runs_once_until_it_changes(write, encoding):
    file = write("def answer(): return 'café'", encoding=encoding)
    assert load(f"{file}:answer") is load(f"{file}:answer") and load(f"{file}:answer")() == "café"
    assert load(write("def answer(): return 2") + ":answer")() == 2


def test_a_traceback_holds_their_files_and_nothing_else(write):
    write("import json\ndef parse(): return json.loads('{')", "neighbour_of_mine.py")
    fly = load(write("import neighbour_of_mine\ndef fly():\n    neighbour_of_mine.parse()") + ":fly")
    with pytest.raises(UserCodeError) as failure, their_traceback():
        fly()
    said = str(failure.value)
    assert 'mine.py", line 3, in fly' in said and "json.loads('{')" in said and "JSONDecodeError" in said
    assert said.count("File ") == 2
    with pytest.raises(KeyError), their_traceback():
        raise KeyError


@pytest.mark.parametrize(
    ("source", "name", "said"),
    [
        ("def fly(:", ":fly", "SyntaxError"),
        ("x = 1\n1 / 0", ":fly", "line 2"),
        ("raise SystemExit(0)", ":fly", "SystemExit"),
        ("def fly(): ...", ":fyl", "Did you mean 'fly'"),
        ("def fly(): ...", "", "FILE.py:NAME"),
        ("def fly(): ...", "x.py:fly", "no such file"),
    ],
)
def test_a_mistake_is_named_every_time(write, source, name, said):
    for _ in range(2):
        with pytest.raises(AlightError, match=said):
            load(write(source) + name)
