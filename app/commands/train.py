"""The commands that train a pilot, here or in the background."""

import os
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from threading import Event as Flag
from typing import TYPE_CHECKING

from alight.app.commands.options import (
    Answer,
    Commands,
    Options,
    add_levels,
    add_seed,
    add_settings,
    command,
    interruptible,
    number,
    progress_bar,
    settings_from,
    warn,
)
from alight.app.commands.own_code import own_code
from alight.models.events import REASONS, Event, Summary

if TYPE_CHECKING:
    from alight.agents.plan import Request

MORE = """\
Training ends at the first limit that is met. With none, it ends when the pilot stops improving.
Ctrl-C saves and exits, as does closing the terminal.

examples:
  alight train --target 0.99
  alight train --pilot wren --algorithm sac --seconds 30
  alight train --level caves --seconds 60
  alight train --algorithm actor_critic.py:ActorCritic --textbook
  alight train --pilot wren --level campaign --background"""


def add(commands: Commands) -> None:
    parser = command(commands, "train", train, "train a new pilot, or go on with one", more=MORE)
    option = parser.add_argument
    option(
        "--pilot",
        metavar="NAME",
        help="the pilot to create or continue; NAME@GENERATION goes on from that one (default: the selected pilot)",
    )
    option(
        "--algorithm", help="see `alight algorithms`, or your own as FILE.py:CLASS (default: the pilot's own, or ppo)"
    )
    add_levels(
        parser,
        "; `school` for the one-screen levels, `campaign` for all that ship, `all` to add your own, "
        "`variety` to add random ones, `caves` for ever new missions, or cave:SEED for one",
    )
    add_seed(parser)
    option(
        "--target",
        type=number(float, 0, 1),
        metavar="RATE",
        help="stop at this landing rate on every level, such as 0.99",
    )
    option("--seconds", type=number(float, 0.001, 1e7), metavar="S", help="stop after this long, checks included")
    option("--decisions", type=number(int, 1, 1e15), metavar="N", help="stop after this many more decisions")
    add_settings(parser, "change a setting; see `alight algorithms NAME`")
    option(
        "--reward", metavar="FILE", help="a .toml file of reward weights, or `polish` for calm flying and a high score"
    )
    option("--from", dest="origin", metavar="PILOT", help="start the new pilot as a copy of this one, such as ace")
    option(
        "--imitate",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="REPLAY",
        help="start the new pilot by copying these flights",
    )
    option("--forget", action="append", default=[], metavar="LEVEL", help="stop rehearsing a level that it has learned")
    option("--textbook", action="store_true", help="the algorithm as its paper has it: no aids, no Muon, plain Adam")
    option("--tensorboard", metavar="DIR", help="also write the curves there, as TensorBoard's event files")
    option("--background", action="store_true", help="train in a detached process at the lowest priority")
    option("--threads", type=number(int, 1, 64), default=2, metavar="N", help="how many cores to use (default: 2)")

    trainer = commands.add_parser(
        "trainer", help="reach the background trainer", description="Reach the background trainer."
    )
    actions = trainer.add_subparsers(title="commands", metavar="COMMAND", required=True)
    command(actions, "status", status, "say whether it is running, and how far it has got")
    command(actions, "stop", stop, "make it save and exit")


def train(options: Options) -> Answer | None:
    if os.environ.get("TORCHELASTIC_RUN_ID") and os.environ.get("RANK") != "0":
        from alight.agents.torchrun import follow

        follow()
        return None
    if options.background:
        with own_code():
            return _start_in_background(_request(options))
    with own_code(), interruptible() as stop:
        summary = _train_here(_request(options), stop)
    return Answer(summary, _in_words(summary))


def _in_words(summary: Summary) -> str:
    text = f"{REASONS[summary['reason']]} after {summary['train_seconds']:.1f} s. {summary['why']}".strip()
    if summary["landing_rate"] is not None:
        text += (
            f" {summary['pilot']}, generation {summary['generation']}, lands {summary['landing_rate']:.1%} "
            f"with a mean score of {summary['mean_score']:.0f}."
        )
    rates, set_aside = summary["landing_rates"], summary["set_aside"]
    lines = [f"  {name}: {rate:.1%}{' (set aside)' if name in set_aside else ''}" for name, rate in rates.items()]
    return "\n".join([text, *lines]) if len(lines) > 1 else text


def _request(options: Options) -> Request:
    from alight.agents.plan import Request
    from alight.sim.replay import load_replay

    same = "pilot algorithm seed target seconds decisions reward origin background threads textbook tensorboard"
    levels = options.level or [Request.level]
    return Request(
        level=levels[0] if len(levels) == 1 else tuple(levels),
        settings=settings_from(options.set),
        imitate=tuple(map(load_replay, options.imitate)),
        forget=tuple(options.forget),
        **{name: getattr(options, name) for name in same.split()},
    )


def _train_here(request: Request, stop: Flag) -> Summary:
    from alight.agents.training import train

    by_seconds = bool(request.seconds) or not request.decisions
    total = request.seconds if by_seconds else request.decisions
    shape = "{desc}{percentage:3.0f}%|{bar}| {elapsed}{postfix}" if total else "{desc}{elapsed}{postfix}"
    with progress_bar(total, bar_format=shape, miniters=0) as bar:

        def listen(event: Event) -> None:
            if event["event"] == "start":
                bar.set_description(f"Training {event['pilot']}", refresh=False)
            elif event["event"] == "check":
                bar.set_postfix_str(f"generation {event['generation']} lands {event['landing_rate']:.0%}", False)
            elif event["event"] == "notice":
                with bar.external_write_mode(sys.stderr) if sys.stderr.isatty() else nullcontext():
                    warn(event["text"])
            done = event["seconds"] if by_seconds else event["decisions"]
            bar.update(min(done, total or done) - bar.n)

        return train(request, listen=listen, stop=stop)


def _start_in_background(request: Request) -> Answer:
    from alight.agents.plan import plan
    from alight.app.jobs import background as background_trainer
    from alight.models.store import Store

    store = Store()
    planned = plan(request, store)
    with store.lock(planned.name):
        for warning in planned.warnings():
            warn(warning)
    pid = background_trainer.start_and_wait(store, replace(request, pilot=request.pilot or planned.name))
    record = planned.record
    data = {"pid": pid, "pilot": record.name, "algorithm": record.algorithm, "generation": record.best}
    data |= {"decisions": record.decisions, "train_seconds": 0.0, "landing_rate": None}
    return Answer(data, f"Training {record.name} in the background (process {pid}). See `alight trainer status`.")


def status(options: Options) -> Answer:
    from alight.app.jobs import background as background_trainer
    from alight.models.store import Store

    now = background_trainer.status(Store())
    if now["running"]:
        lands = "" if now["landing_rate"] is None else f", lands {now['landing_rate']:.0%}"
        text = f"{now['pilot']}: {now['state']} (process {now['pid']}), {now['seconds']:.0f} s so far{lands}."
    else:
        failed = f" Its last run failed: {now['error']}" if now["error"] else ""
        text = "The background trainer is not running." + failed
    return Answer(now, "\n  ".join([text, *now["notices"]]))


def stop(options: Options) -> Answer:
    from alight.models import background
    from alight.models.store import Store

    store = Store()
    was_running = background.status(store)["running"]
    background.stop(store)
    text = "The background trainer has saved and stopped." if was_running else "The background trainer is not running."
    return Answer({**background.status(store), "stopped": was_running}, text)
