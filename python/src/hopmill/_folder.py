"""A dataset's folder: its manifest, and the files that the manifest names."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.fs as pafs
import pyarrow.parquet as pq

from ._errors import Error

FORMAT_VERSION = 1
Json = dict[str, Any]


def check_version(header: Json, where: str) -> None:
    """Refuses a manifest, or a stream's header, of a newer format."""
    if header["format_version"] > FORMAT_VERSION:
        raise Error(
            f"{where} has format {header['format_version']}, but this package reads up to {FORMAT_VERSION} "
            "(install a newer one)"
        )


@dataclass(frozen=True)
class Folder:
    """A place on a filesystem."""

    filesystem: Any
    root: str

    @staticmethod
    def at(path: str | os.PathLike[str], filesystem: Any) -> "Folder":
        root = os.fspath(path)
        if filesystem is None and "://" in root:
            filesystem, root = pafs.FileSystem.from_uri(root)
        elif filesystem is None:
            filesystem, root = pafs.LocalFileSystem(), os.path.abspath(root)
        return Folder(filesystem, root.rstrip("/"))

    @property
    def local(self) -> bool:
        return bool(self.filesystem.type_name == "local")

    def within(self, path: str) -> "Folder":
        return Folder(self.filesystem, self._join(path))

    def manifest(self) -> Json:
        """Reads the manifest as it is now."""
        path = self._join("_manifest.json")
        if self.filesystem.get_file_info(path).type == pafs.FileType.NotFound:
            raise Error(
                f"{self.root}: no _manifest.json, so this is not a dataset, or is an unfinished one "
                "(let its job finish, or run it again)"
            )
        with self.filesystem.open_input_stream(path) as file:
            text = file.read()
        try:
            manifest: Json = json.loads(text)
            check_version(manifest, self.root)
        except (ValueError, KeyError, TypeError) as error:
            raise Error(f"{path} is not a hopmill manifest: {error!r}") from error
        return manifest

    @contextmanager
    def file(self, entry: Json) -> Iterator[Any]:
        """Opens a file of the manifest, and refuses it unless it has the size recorded there."""
        path = self._join(entry["path"])
        try:
            with self.filesystem.open_input_file(path) as file:
                if file.size() != entry["bytes"]:
                    raise Error(
                        f"{path} has {file.size()} bytes, but the manifest says {entry['bytes']} "
                        "(copy or write the dataset again)"
                    )
                yield file
        except FileNotFoundError as error:
            raise Error(f"{path} is in the manifest, but is missing (copy or write the dataset again)") from error
        except (OSError, pa.ArrowInvalid) as error:
            raise Error(f"{path}: {error}") from error

    def check(self, entry: Json) -> None:
        """Reads a file of the manifest, and refuses it unless it has the checksum recorded there."""
        crc = 0
        with self.file(entry) as file:
            while piece := file.read(8 << 20):
                crc = zlib.crc32(piece, crc)
        if f"{crc:08x}" != entry["crc32"]:
            raise Error(f"{self._join(entry['path'])} fails its checksum (copy or write the dataset again)")

    @contextmanager
    def parquet(self, entry: Json, metadata: Any = None) -> Iterator[Any]:
        """Opens a Parquet file of the manifest. In a bucket, a row group's columns are fetched together."""
        with self.file(entry) as file:
            yield pq.ParquetFile(file, metadata=metadata, pre_buffer=not self.local)

    def _join(self, path: str) -> str:
        return f"{self.root}/{path}" if self.root else path


def read_row_group(parquet: Any, group: int, columns: list[str] | None = None) -> Any:
    """Returns a row group, which is not empty, as one record. It runs on the calling thread alone."""
    (record,) = parquet.read_row_group(group, columns, use_threads=False).combine_chunks().to_batches()
    return record


class Table:
    """The files of one table, with a digest of their checksums."""

    def __init__(self, folder: Folder, manifest: Json, name: str) -> None:
        if name not in manifest["tables"]:
            raise Error(f"{folder.root} has no table {name!r}; it has {', '.join(manifest['tables'])}")
        self.folder, self.name = folder, name
        self.files: list[Json] = manifest["tables"][name]["files"]
        contents = [(f["rows"], f["bytes"], f["crc32"]) for f in self.files]
        self.digest = hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:32]

    def checked_files(self) -> Iterator[Json]:
        """Yields each file once it has passed its checksum, under which its values may then be cached."""
        for entry in self.files:
            self.folder.check(entry)
            yield entry

    def column(self, name: str) -> Iterator[Any]:
        """Yields a column row group by row group, after an empty array that gives its type."""
        for entry in self.checked_files():
            with self.folder.parquet(entry) as parquet:
                if entry is self.files[0]:
                    yield pa.array([], parquet.schema_arrow.field(name).type)
                for group in range(parquet.num_row_groups):
                    yield read_row_group(parquet, group, [name]).column(0)

    def check_unchanged(self) -> None:
        """Refuses a table that another job has replaced since the dataset was opened."""
        if Table(self.folder, self.folder.manifest(), self.name).digest != self.digest:
            raise Error(f"{self.folder.root} was replaced while it was being read (open it again)")
