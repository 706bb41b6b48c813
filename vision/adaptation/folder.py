"""What has been learnt, on disk: the examples as a labelled folder, and the correction that came of them."""

import io
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from koan.errors import InputError
from koan.files import file_errors, write_atomically
from koan.solid import Floats
from vision.adaptation.examples import Example, read_examples
from vision.adaptation.refit import Refit, Score
from vision.networks import encoding as enc
from vision.reader import Reader

#: Some 10 MB on disk, and a few minutes' learning on a Pi 4.
MAX_EXAMPLES = 400


@dataclass(frozen=True)
class Learnt:
    """A correction, and the `digest` of the network that it was fitted to. It is of no use with any other."""

    outcome: Refit
    digest: str


class LearningFolder:
    """The folder `learning` within a data folder. Every method raises `InputError` if the disk fails."""

    def __init__(self, data: Path) -> None:
        self.path = data / "learning"
        self.examples_path = self.path / "examples"
        self._learnt = self.path / "learnt.npz"

    def names(self) -> list[str]:
        return sorted(path.name.removesuffix(".truth.json") for path in self.examples_path.glob("*.truth.json"))

    def examples(self) -> dict[str, Example]:
        return read_examples(self.examples_path) if self.names() else {}

    def add(self, examples: Mapping[str, Example]) -> None:
        if len({*self.names(), *examples}) > MAX_EXAMPLES:
            raise InputError(f"At most {MAX_EXAMPLES} examples are kept; use fewer, or reset what has been learnt.")
        with _changing(self.examples_path):
            for name, example in examples.items():
                for file, content in example.files(name).items():
                    write_atomically(self.examples_path / file, content)

    def remove(self, name: str) -> None:
        if name in self.names():
            with _changing(self.examples_path):
                for ending in ("truth.json", "camera.json", "jpg"):
                    (self.examples_path / f"{name}.{ending}").unlink(missing_ok=True)

    def learnt(self) -> Learnt | None:
        try:
            with self._learnt.open("rb") as file, np.load(file) as stored:
                about = json.loads(stored["about"].item())
                correction = stored["correction"].astype(float)
            if correction.shape[1:] != (enc.FACT_CHANNELS,) or not np.isfinite(correction).all():
                raise ValueError("not a correction")
            outcome = Refit(correction, about["axes"], Score(*about["before"]), Score(*about["after"]))
            return Learnt(outcome, about["digest"])
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise InputError("What was learnt about your set is damaged; learn again, or reset it.") from None

    def correction_for(self, reader: Reader) -> Floats | None:
        learnt = self.learnt()
        return learnt.outcome.correction if learnt and learnt.digest == reader.shipped.digest else None

    def keep(self, outcome: Refit, reader: Reader) -> None:
        """Saves a correction and puts it to use if it is better than none. Otherwise the reader goes back to none."""
        with _changing(self.path):
            if outcome.is_better:
                about = {"digest": reader.shipped.digest, "axes": outcome.axes}
                about |= {"before": outcome.before, "after": outcome.after}
                content = io.BytesIO()
                np.savez_compressed(content, about=json.dumps(about), correction=outcome.correction.astype(np.float32))
                write_atomically(self._learnt, content.getvalue())
            else:
                self._learnt.unlink(missing_ok=True)
        reader.adapt(self.correction_for(reader))

    def reset(self) -> None:
        with file_errors(f"delete {self.path}", "delete it by hand"):
            if self.path.exists():
                shutil.rmtree(self.path)


@contextmanager
def _changing(folder: Path) -> Iterator[None]:
    with file_errors(f"write in {folder}", "make room there or mend its permissions, and try again"):
        folder.mkdir(parents=True, exist_ok=True)
        yield
