"""The ranks of a distributed run, on torch.distributed. Rank 0 leads, and it alone reads and writes the store.

Ranks send each other pickles, with no password and no encryption: use them on a network that you trust.
"""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor

from alight.agents.parallel.workers import Link, Workers, ignore_interruptions
from alight.sim.errors import AlightError

distributed: Any = torch.distributed  # it declares few of its names to a type checker
LOOPBACK = "127.0.0.1"
# Rank 0 soon gives up on a rank that is silent. The others must sit through its pauses.
LEADER_PATIENCE, FOLLOWER_PATIENCE = timedelta(seconds=120), timedelta(days=20)


class Ranks:
    def __init__(self, store: object, rank: int, size: int, address: str | None = None) -> None:
        """Waits for the others. With no `address`, it listens where torch.distributed does by default."""
        self.rank, self.size = rank, size
        gloo = distributed.ProcessGroupGloo
        with _noticing_loss(rank):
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

    def announce(self, message: object = None) -> Any:
        """Rank 0's message, on every rank."""
        content = bytearray(b"" if message is None else pickle.dumps(message))
        length = torch.tensor([len(content)])
        with _noticing_loss(self.rank):
            self._group.broadcast(length, 0).wait()
            if not length:
                return None
            content = content or bytearray(int(length))
            self._group.broadcast(torch.frombuffer(content, dtype=torch.uint8), 0).wait()
        return pickle.loads(content) if self.rank else message

    def close(self) -> None:
        del self._group


def lead(size: int, job: Callable[[Ranks], object], cleanup: ExitStack) -> Ranks:
    """Become rank 0 while the others call `job`: those of torchrun, or else new ones that make `size` in all."""
    if "TORCHELASTIC_RUN_ID" in os.environ:
        ranks = _join_torchrun()
    else:
        workers = Workers(size - 1, _follow_locally)
        cleanup.callback(workers.close)
        with TemporaryDirectory(prefix="alight-") as folder:
            meeting_place = str(Path(folder, "ranks"))
            for rank in range(1, size):
                workers.send(rank - 1, (meeting_place, rank, size))
            ranks = _join_locally(meeting_place, 0, size)
            ranks.total(torch.zeros(1))  # everyone has now read the file
    cleanup.callback(ranks.close)
    ranks.announce(job)
    return ranks


def follow() -> None:
    """Be one of torchrun's other ranks, until rank 0 ends the run."""
    torch.set_num_threads(1)
    ranks = _join_torchrun()
    job = ranks.announce()
    ignore_interruptions()
    job(ranks)


def _follow_locally(link: Link) -> None:
    # Rank 0 shares this terminal, and says what went wrong.
    with suppress(AlightError):
        ranks = _join_locally(*link.receive())
        ranks.total(torch.zeros(1))
        ranks.announce()(ranks)


def _join_locally(meeting_place: str, rank: int, size: int) -> Ranks:
    return Ranks(distributed.FileStore(meeting_place, -1), rank, size, LOOPBACK)


def _join_torchrun() -> Ranks:
    rank = int(os.environ["RANK"])
    with _noticing_loss(rank):
        store, _, size = next(distributed.rendezvous("env://", timeout=_patience(rank)))
    attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT", "0")
    return Ranks(distributed.PrefixStore(f"alight/{attempt}", store), rank, size)


def _patience(rank: int) -> timedelta:
    return FOLLOWER_PATIENCE if rank else LEADER_PATIENCE


@contextmanager
def _noticing_loss(rank: int) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if rank:
            raise AlightError(f"rank {rank} lost touch with the run. The output of rank 0 says why.") from error
        raise AlightError("a rank was lost. Train the pilot again to go on from its last save.") from error
