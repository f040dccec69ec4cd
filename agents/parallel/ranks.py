"""The ranks of a distributed run, on torch.distributed. Rank 0 leads, and it alone reads and writes the store.

Ranks exchange tensors and JSON, and never code. They have no password and no encryption.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor

from alight.agents.parallel.workers import Link, Workers
from alight.sim.errors import AlightError

distributed: Any = torch.distributed  # it declares few of its names to a type checker
LOOPBACK = "127.0.0.1"
LONGEST_MESSAGE = 64 * 2**20
# Rank 0 soon gives up on a rank that is silent. The others must sit through its pauses.
LEADER_PATIENCE, FOLLOWER_PATIENCE = timedelta(seconds=120), timedelta(days=20)


class Ranks:
    def __init__(self, store: object, rank: int, size: int, address: str | None = None) -> None:
        """Waits for the others. With no `address`, it listens where torch.distributed does by default."""
        self.rank, self.size = rank, size
        gloo = distributed.ProcessGroupGloo
        with _noticing_loss(rank), _output_aside():
            if address:
                options = gloo._Options()
                options._devices, options._timeout = [gloo.create_device(hostname=address)], _patience(rank)
                self._group = gloo(store, rank, size, options)
            else:
                self._group = gloo(store, rank, size, _patience(rank))

    def total(self, mine: Tensor) -> Tensor:
        """The sum over the ranks. Gathering takes one exchange where an all-reduce takes several."""
        every = mine.new_empty(self.size, *mine.shape)
        with _noticing_loss(self.rank):
            self._group.allgather([list(every)], [mine]).wait()
        return every.sum(0)

    def mean(self, mine: Tensor) -> Tensor:
        return self.total(mine) / self.size

    def share(self, tensor: Tensor) -> None:
        """Overwrite every rank's tensor with rank 0's."""
        with _noticing_loss(self.rank):
            self._group.broadcast(tensor, 0).wait()

    def announce(self, message: object = None) -> Any:
        """Rank 0's message, on every rank. It travels as JSON."""
        content = bytearray(b"" if message is None else json.dumps(message).encode())
        length = torch.tensor([len(content)])
        self.share(length)
        if not length:
            return None
        if not 0 < length <= LONGEST_MESSAGE:
            raise AlightError(f"a message between ranks may hold at most {LONGEST_MESSAGE // 2**20} MiB.")
        content = content or bytearray(int(length))
        self.share(torch.frombuffer(content, dtype=torch.uint8))
        return json.loads(content)

    def close(self) -> None:
        del self._group


def lead(size: int, job: Callable[[Ranks], object], cleanup: ExitStack) -> Ranks:
    """Become rank 0: of torchrun's ranks, which know their job, or else of `size` in all, where new ones call `job`."""
    if "TORCHELASTIC_RUN_ID" in os.environ:
        ranks = join_torchrun()
    else:
        workers = Workers(size - 1, _follow_locally)
        cleanup.callback(workers.close)
        with TemporaryDirectory(prefix="alight-") as folder:
            meeting_place = str(Path(folder, "ranks"))
            for rank in range(1, size):
                workers.send(rank - 1, (job, meeting_place, rank, size))
            ranks = _join_locally(meeting_place, 0, size)
            ranks.total(torch.zeros(1))  # everyone has now read the file
    cleanup.callback(ranks.close)
    return ranks


def _follow_locally(link: Link) -> None:
    # Rank 0 shares this terminal, and says what went wrong.
    with suppress(AlightError):
        job, *place = link.receive()
        ranks = _join_locally(*place)
        ranks.total(torch.zeros(1))
        job(ranks)


def _join_locally(meeting_place: str, rank: int, size: int) -> Ranks:
    return Ranks(distributed.FileStore(meeting_place, -1), rank, size, LOOPBACK)


def join_torchrun() -> Ranks:
    rank = int(os.environ["RANK"])
    with _noticing_loss(rank):
        store, _, size = next(distributed.rendezvous("env://", timeout=_patience(rank)))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    return Ranks(distributed.PrefixStore(f"alight/{attempt}", store), rank, size)


def _patience(rank: int) -> timedelta:
    return FOLLOWER_PATIENCE if rank else LEADER_PATIENCE


@contextmanager
def _output_aside() -> Iterator[None]:
    """In torch 2.8, gloo announces its peers on standard output, where `--json` must stand alone."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(output, 1)
        os.close(output)


@contextmanager
def _noticing_loss(rank: int) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if rank:
            raise AlightError(f"rank {rank} lost touch with the run. The output of rank 0 says why.") from error
        raise AlightError("a rank was lost. Train the pilot again to go on from its last save.") from error
