"""Keeps a run and the program that calls it out of each other's way."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event as Flag

from alight.models.events import Event


class Caller:
    """Ctrl-C, or an error in the caller's listener, stops the run as Stop does. It is raised once all is saved."""

    def __init__(self, listen: Callable[[Event], object], stop: Flag) -> None:
        self._listen, self._stop = listen, stop
        self._held: BaseException | None = None

    def hear(self, event: Event) -> None:
        import torch

        random = torch.get_rng_state()
        try:
            self._listen(event)
        except BaseException as error:
            self._hold(error)
        torch.set_rng_state(random)

    @contextmanager
    def holding_errors(self) -> Iterator[None]:
        is_main = threading.current_thread() is threading.main_thread()
        takes_over = is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if takes_over:
            signal.signal(signal.SIGINT, self._interrupt)
        try:
            yield
        finally:
            if takes_over:
                signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._held:
            raise self._held

    def _interrupt(self, *_: object) -> None:
        """A second Ctrl-C does not wait."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._hold(KeyboardInterrupt())

    def _hold(self, error: BaseException) -> None:
        self._held = self._held or error
        self._stop.set()


@contextmanager
def quick_imports() -> Iterator[None]:
    """Importing torch makes a million lasting objects, and the collector would sift them again and again."""
    is_first = "torch" not in sys.modules and gc.isenabled()
    if is_first:
        gc.disable()
    try:
        yield
    finally:
        if is_first:
            gc.freeze()
            gc.enable()


@contextmanager
def own_torch(threads: int) -> Iterator[None]:
    """torch with its defaults, whatever the caller has set, and afterwards as the caller left it."""
    import torch

    random, dtype, their_threads = torch.get_rng_state(), torch.get_default_dtype(), torch.get_num_threads()
    torch.set_default_dtype(torch.float32)
    torch.set_num_threads(threads)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            yield
    finally:
        torch.set_rng_state(random)
        torch.set_default_dtype(dtype)
        torch.set_num_threads(their_threads)
