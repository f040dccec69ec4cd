"""The dialogs that open, save and leave a level. None of them loses work unasked."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from alight.app import widgets as w
from alight.app.editor import recovery
from alight.app.editor.document import OPEN_SKY, ChangedOnDiskError, Document
from alight.app.editor.editing import Editor
from alight.app.play.sharing import file_stem
from alight.app.shell.clock import Chore
from alight.app.shell.file_chooser import ask_what_to_open, ask_where_to_save
from alight.app.shell.window import Window
from alight.sim.caves import cave
from alight.sim.files import data_folder, real_path
from alight.sim.level import campaign, own_levels

Deed = Callable[[], object]
LOOK_EVERY_S = 0.5


class Filing:
    """It owns the editor, and makes another for each level that is opened."""

    def __init__(self, window: Window, document: Document) -> None:
        self._window, self.editor = window, Editor(document)
        self._keeper, self._look = recovery.Keeper(), Chore(LOOK_EVERY_S)
        self._stamp: object = None
        self._given_up = False

    @property
    def document(self) -> Document:
        return self.editor.document

    def update(self, seconds: float) -> None:
        self._keeper.keep(self.document)
        if self._look.due(seconds) and not (self.document.unsaved or self.editor.gesture or self.editor.outline):
            self._follow_the_file()

    def keep_now(self) -> None:
        self._keeper.keep(self.document, wait=True)

    def close(self) -> None:
        self._keeper.close(None if self._given_up else self.document)

    def offer_recovery(self, of_any_level: bool) -> None:
        path = self.document.source.path
        drafts, problems = recovery.abandoned(path) if path or of_any_level else ([], [])
        for problem in problems:
            self._window.toast(problem, problem=True)
        if not drafts:
            return
        draft = drafts[0]

        def recover() -> None:
            self._take(draft.document)
            self.keep_now()
            draft.discard()

        text = f"The editor closed before your changes to {draft.document.title} were saved."
        answers = {"Recover them": recover, "Not now": None, "Discard them": draft.discard}
        self._window.push(w.Question(self._window, "Unsaved work", text, answers))

    def new(self) -> None:
        self._menu(
            "Start from",
            {
                "An empty cave": lambda: self._open(Document.new()),
                "Open sky, on one screen": lambda: self._open(Document.new(OPEN_SKY, "My level")),
                "A generated cave": lambda: self._open(Document.of(cave(secrets.randbelow(10**6)))),
                "A level of the campaign…": lambda: self._menu(
                    "Start from a copy of",
                    {each.title: lambda level=each: self._open(Document.of(level)) for each in campaign()},  # type: ignore[misc]
                ),
            },
        )

    def open(self) -> None:
        paths = {f"{each.title}  ·  {each.path.name}": each.path for each in own_levels()[0] if each.path}
        if not paths:
            self._browse()
            return
        offers: dict[str, Deed] = {name: lambda path=path: self.open_file(path) for name, path in paths.items()}  # type: ignore[misc]
        self._menu("Open", {"Another file…": self._browse, **offers})

    def open_file(self, path: Path) -> None:
        path.stat()  # Here a name that is not there is a slip, and not a new level.
        self._open(Document.open(path))

    def save(self, then: Deed = lambda: None, overwrite: bool = False) -> None:
        self.editor.cancel()
        document, before = self.document, self.document.level
        try:
            path = document.save(overwrite)
        except ChangedOnDiskError as error:
            answers = {
                "Cancel": None,
                "Keep both": lambda: self._save_beside(then),
                "Load the file": self._reload,
                "Overwrite": lambda: self.save(then, overwrite=True),
            }
            self._window.push(w.Question(self._window, "The file has changed", str(error), answers))
            return
        listed = real_path(path.parent) == real_path(data_folder() / "levels")
        told = f"Saved. {document.title} is under Fly, in Your levels." if listed else f"Saved {path}"
        self._window.toast(told if document.level is before else f"Made room to start and to land. {told}")
        self.editor.change(document.level)
        then()

    def export(self) -> None:
        document = self.document
        self.editor.cancel()
        ask_where_to_save(self._window, "Export the level", f"{file_stem(document.title)}.toml", document.export)

    def leave(self, then: Deed) -> None:
        """Ask about unsaved work, and unless the player cancels, go on."""

        def give_up() -> None:
            self._given_up = True
            then()

        self.editor.cancel()
        if not self.document.unsaved:
            then()
            return
        text = f"{self.document.title} has changes that are not saved."
        answers = {"Save": lambda: self.save(then), "Don't save": give_up, "Cancel": None}
        self._window.push(w.Question(self._window, "Save your changes?", text, answers))

    def _menu(self, title: str, offers: dict[str, Deed]) -> None:
        self._window.pick(title, list(offers), 0, lambda at: list(offers.values())[at]())

    def _browse(self) -> None:
        ask_what_to_open(self._window, "Open a level", "", self.open_file, [".toml"])

    def _open(self, document: Document) -> None:
        def take() -> None:
            # Saving just now may have written the very file.
            same = document.source.path and document.source.digest_now() != document.source.digest
            self._take(Document.open(document.source.path) if same and document.source.path else document)
            self.offer_recovery(of_any_level=False)

        self.leave(take)

    def _take(self, document: Document) -> None:
        self.editor, self._given_up, self._stamp = Editor(document), False, None

    def _save_beside(self, then: Deed) -> None:
        self._window.toast(f"Saved yours as {self.document.save_beside()}")
        then()

    def _reload(self) -> None:
        self.document.reload()
        self.editor.select(None)
        self._window.toast(f"{self.document.title} was changed on disk, and has been loaded again. Undo goes back.")

    def _follow_the_file(self) -> None:
        """A mistake in it is raised once. While another program is half way through saving, it is gone or empty."""
        source = self.document.source
        with suppress(FileNotFoundError):
            if source.path and (status := source.path.stat()).st_size:
                before, self._stamp = self._stamp, (status.st_mtime_ns, status.st_size)
                if self._stamp != before and source.digest_now() != source.digest:
                    self._reload()
