"""Tables and lessons in one zip file, to take to another install. docs/reference/formats.md has the format."""

from companion.teaching.archive.format import MAX_BYTES, ArchiveError
from companion.teaching.archive.importing import Imported, import_archive
from companion.teaching.archive.writing import Exporter, write_archive

__all__ = ["MAX_BYTES", "ArchiveError", "Exporter", "Imported", "import_archive", "write_archive"]
