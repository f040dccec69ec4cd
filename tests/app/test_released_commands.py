"""The command lines that the manual of 1.0 shows."""

import shutil
from pathlib import Path

from alight.app.commands import cli

RIDGE = Path(__file__).parents[1] / "samples" / "cases" / "ridge.toml"
# Each line that trains is given one decision, or a moment, in place of its own limit.
LINES = """
train --pilot wren --target 0.99 --decisions 1
evaluate wren --flights 100
export wren wren.onnx
train --target 0.99 --decisions 1
train --pilot wren@1 --level storm --decisions 1
train --pilot tern --algorithm sac --set batch=512 --target 0.99 --decisions 1
train --pilot lark --from wren --set gamma=0.99 --level ridge.toml --decisions 1
trainer status
lab
algorithms
algorithms sac
compare a2c ppo sac --level wind --seeds 1 --seconds 0.01
evaluate ace --level ridge.toml --flights 100
import wren.onnx --pilot stable
evaluate stable --flights 100
"""


def test_they_still_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(RIDGE, tmp_path)
    for line in LINES.strip().splitlines():
        assert cli.main(line.split()) == 0, (line, capsys.readouterr().err)
