"""`python -m tests.docs.refresh` rewrites the manual's generated text, and adds what is new to promised.txt."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.store.records import Store
from companion.web.app import create_app
from tests.docs.http_reference import PAGE, refreshed
from tests.docs.manual import ROOT, Page
from tests.docs.reference import reference
from tests.docs.surface import PROMISED, promised, surface
from tests.web.scripted import ScriptedReader

if __name__ == "__main__":
    (ROOT / "docs/reference/commands.md").write_text(reference(), encoding="utf-8")
    with TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        app = create_app(store, ScriptedReader())
        with closing(app.services):
            lines = promised() | surface(app)
            (ROOT / PAGE).write_text(refreshed(Page(PAGE).text, app), encoding="utf-8")
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(lines)), encoding="utf-8")
