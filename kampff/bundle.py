"""Open and check a bundle: the folder that holds everything that training learnt."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load_file

from kampff.arrays import Tensors
from kampff.errors import BundleError, describe_invalid
from kampff.files import checksum
from kampff.manifest import FORMAT, Manifest, MemberSpec

MANIFEST = "manifest.json"
META_MODEL = "meta_model.pkl"
META_TABLE = "meta_table.safetensors"
MODEL_CARD = "MODEL_CARD.md"


def member_file(spec: MemberSpec) -> str:
    return f"members/{spec.name}.safetensors"


def default_folder() -> Path:
    """A wheel carries the default bundle inside the package; a checkout has it in models/."""
    package = Path(__file__).parent
    packaged = package / "default_bundle"
    return packaged if packaged.is_dir() else package.parent / "models" / "default"


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: str | Path | None = None) -> Self:
        """Read the manifest and check every file against it."""
        folder = default_folder() if folder is None else Path(folder)
        try:
            manifest = _read_manifest(folder / MANIFEST)
            for name in (META_MODEL, META_TABLE, *map(member_file, manifest.members)):
                if checksum(folder / name) != manifest.checksums.get(name):
                    raise BundleError(f"{folder / name}: damaged: not the manifest's checksum")
        except OSError as error:
            raise BundleError(f"{error.filename}: {error.strerror}; not a whole bundle") from error
        return cls(folder, manifest)

    def fingerprint(self, exact: bool) -> str:
        """Equal for two runs only if they give the same scores."""
        return sha256(f"{exact} {self.manifest.model_dump_json()}".encode()).hexdigest()

    def tensors(self, name: str) -> Tensors:
        try:
            return load_file(self.folder / name)
        except SafetensorError as error:
            raise BundleError(f"{self.folder / name}: damaged: {error}") from error


def _read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BundleError(f"{path}: damaged: not JSON: {error}") from error
    version = fields.get("format") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise BundleError(f"{path}: format {version} needs a newer Kampff; this one reads {FORMAT}")
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise BundleError(f"{path}: damaged: {describe_invalid(error)}") from error
