"""Save a trained ensemble as a bundle, and load its parts back."""

import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import sklearn
from safetensors.numpy import save
from sklearn.ensemble import BaggingClassifier

from kampff.arrays import Tensors
from kampff.bundle import MANIFEST, META_MODEL, META_TABLE, MODEL_CARD, Bundle, member_file
from kampff.errors import BundleError
from kampff.files import checksum, write_whole
from kampff.manifest import Calibration, Manifest, MemberSpec, MetaSpec, Stage
from kampff.meta import MetaModel, MetaTable, fit_meta_model
from kampff.text.reading import Reading
from kampff.unpickle import unpickle


@dataclass(frozen=True)
class Ensemble:
    reading: Reading
    members: dict[MemberSpec, Tensors]  # in the order of the table's columns
    table: MetaTable
    meta_spec: MetaSpec
    calibration: Calibration
    cascade: tuple[Stage, ...]


def save_bundle(ensemble: Ensemble, card: str, folder: Path) -> None:
    meta_model = fit_meta_model(ensemble.table, ensemble.meta_spec)
    files = {member_file(spec): save(tensors) for spec, tensors in ensemble.members.items()}
    # safetensors ignores strides, and a copy is always in row order.
    files[META_TABLE] = save({name: array.copy() for name, array in asdict(ensemble.table).items()})
    files[META_MODEL] = pickle.dumps(meta_model.learner, protocol=5)
    for name, content in files.items():
        write_whole(folder / name, content)
    manifest = Manifest(
        format=1,
        reading=ensemble.reading,
        members=tuple(ensemble.members),
        meta_model=ensemble.meta_spec,
        calibration=ensemble.calibration,
        cascade=ensemble.cascade,
        scikit_learn=sklearn.__version__,
        checksums={name: checksum(folder / name) for name in files},
    )
    write_whole(folder / MODEL_CARD, card.encode())
    write_whole(folder / MANIFEST, f"{manifest.model_dump_json(indent=2)}\n".encode())
    for stale in set(folder.glob("members/*.safetensors")) - {folder / name for name in files}:
        stale.unlink()


def load_ensemble(bundle: Bundle) -> Ensemble:
    manifest = bundle.manifest
    members = {spec: bundle.tensors(member_file(spec)) for spec in manifest.members}
    table = load_table(bundle)
    return Ensemble(
        manifest.reading,
        members,
        table,
        manifest.meta_model,
        manifest.calibration,
        manifest.cascade,
    )


def load_table(bundle: Bundle) -> MetaTable:
    arrays = bundle.tensors(META_TABLE)
    rows = len(arrays.get("labels", ()))
    expected = {"logits": (rows, len(bundle.manifest.members)), "labels": (rows,), "words": (rows,)}
    if {name: array.shape for name, array in arrays.items()} != expected:
        raise BundleError(f"{bundle.folder / META_TABLE}: does not fit the manifest's members")
    return MetaTable(**arrays)


def load_meta_model(bundle: Bundle) -> MetaModel:
    spec = bundle.manifest.meta_model
    # Another version's pickle may load and then misbehave, and a forged tree can read any memory.
    if bundle.manifest.scikit_learn != sklearn.__version__ or spec.kind != "bagging-svc":
        return fit_meta_model(load_table(bundle), spec)
    path, members = bundle.folder / META_MODEL, len(bundle.manifest.members)
    model = unpickle(path)
    if not isinstance(model, BaggingClassifier) or getattr(model, "n_features_in_", 0) != members:
        raise BundleError(f"{path}: not a Bagging-SVC over {members} members")
    return MetaModel(spec, model)
