"""Matrices and arrays of edges that MATLAB, scipy and numpy saved. Nothing is ever unpickled."""

import io
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import IO, Any, TypeGuard

import numpy as np
from scipy import sparse

from eigenwalk.catalog.formats import FORMATS, ReadSettings
from eigenwalk.core.errors import InputError
from eigenwalk.core.graph import Labels
from eigenwalk.readers.build import Listing, numbered
from eigenwalk.readers.files import InputFile, check_size
from eigenwalk.readers.formats.edge_list import read_edge_list
from eigenwalk.readers.formats.matrices import matrix_listing
from eigenwalk.readers.names import part_named
from eigenwalk.readers.questions import Question, listed
from eigenwalk.readers.tables.cells import cell_text, missing_marks
from eigenwalk.readers.tables.table import Table, array_table

_MATRIX_NAMES = ("network", "Network", "A", "adjacency", "adj", "Problem.A", "edges", "edge_index", "edge_list")
_LABEL_NAMES = ("group", "labels", "Label", "label", "gnd", "node_labels", "node_label", "y")
_ID_NAMES = ("nodes", "IDs", "ids", "node_ids", "names", "node_names", "id", "index")
_WEIGHT_NAMES = ("edge_weight", "weights", "weight")
FEATURE_NAMES = ("features", "node_features", "node_feat", "attr", "Attributes", "x", "X")
_TRIAL_LOAD = "import io, sys, scipy.io; scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()))"


def read_arrays(file: InputFile, settings: ReadSettings) -> Listing:
    variables = load_arrays(file, settings.format)
    name = choose_array(variables, settings.matrix, _likely_graphs(variables), file)
    array = variables.pop(name)
    is_named_edges = name.startswith("edge") and array.ndim == 2 and 2 in array.shape and not sparse.issparse(array)
    if is_edge_array(array) or is_named_edges:
        listing = _with_numbered_nodes(array, variables, file, settings)
    elif settings.source or settings.target:
        raise InputError(f"{file}: a matrix has no columns for `source:` and `target:`")
    else:
        ids = find_ids(variables, file, array.shape[0]) if array.ndim == 2 else None
        listing = matrix_listing(array, settings, file, ids)
    facts = listing.facts | {"matrix": name}
    for key in filter(variables.__contains__, _LABEL_NAMES):
        if labels := _labels(variables[key], len(listing.nodes), settings, file):
            return replace(listing, labels=labels, facts=facts)
        facts["unusable_labels"] = key
    return replace(listing, facts=facts)


def holds_arrays(source: object) -> TypeGuard[InputFile]:
    if not isinstance(source, InputFile) or source.is_workbook:
        return False
    return source.name.suffix in (".npy", ".npz", ".mat") or source.start.startswith((b"\x93NUMPY", b"PK\3\4"))


def load_arrays(file: InputFile, layout: str | None = None) -> dict[str, Any]:
    is_mat = layout == "mat" or file.name.suffix == ".mat" or file.start.startswith(FORMATS["mat"].magic)
    try:
        with file.open() as raw:
            variables = _load_mat(raw, file) if is_mat else _load_numpy(raw, file)
        # scipy trusts the indices of a compressed matrix, and would read outside its arrays.
        for matrix in (each for each in variables.values() if hasattr(each, "check_format")):
            matrix.check_format(full_check=True)
    except InputError:
        raise
    except Exception as error:  # What these parsers raise on a damaged file is of any kind, and undocumented.
        pickled = "it holds pickled objects, which are never loaded; save ids as `np.array(ids, str)`"
        cause = pickled if "pickle" in str(error) else error
        raise InputError(f"{file}: not a readable {'MATLAB' if is_mat else 'numpy'} file ({cause})") from None
    return variables


def _load_mat(raw: IO[bytes], file: InputFile) -> dict[str, Any]:
    """The numeric variables, the numeric fields of structures such as SuiteSparse's `Problem`, and labels."""
    from scipy.io import matlab

    content = raw.read()
    if matlab.matfile_version(io.BytesIO(content))[0] == 2:
        raise InputError(f"{file}: MATLAB's v7.3 format is not supported; save the matrix with `-v7`")
    # On some damage scipy's reader does not raise but crashes, so another process goes first.
    if subprocess.run([sys.executable, "-P", "-c", _TRIAL_LOAD], input=content, capture_output=True).returncode < 0:
        raise ValueError("it is damaged, or too large for memory")
    variables = matlab.loadmat(io.BytesIO(content), spmatrix=False)
    for name, value in list(variables.items()):
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            variables |= {f"{name}.{field}": value[field].item() for field in value.dtype.names}
    numeric = {name: each for name, each in variables.items() if hasattr(each, "dtype") and each.dtype.kind in "biufc"}
    for name in (variables.keys() - numeric).intersection(_LABEL_NAMES + _ID_NAMES):  # Cells, or padded characters.
        numeric[name] = np.array([" ".join(map(str, np.ravel(cell))).strip() for cell in variables[name].ravel()], str)
    return numeric


def _load_numpy(raw: IO[bytes], file: InputFile) -> dict[str, Any]:
    archive = np.load(raw, allow_pickle=False)
    if isinstance(archive, np.ndarray):
        return {"matrix": archive}
    if "format" in archive and "shape" in archive:
        check_size(file, nodes=int(archive["shape"].max()))
        raw.seek(0)
        return {"matrix": sparse.load_npz(raw)}
    arrays = {}
    for name in archive.files:
        try:
            arrays[name] = np.asarray(archive[name])
        except ValueError as error:  # Pickled extras stay unread, but without its ids a matrix would get wrong labels.
            if "pickle" not in str(error) or name in _ID_NAMES[:4] or len(archive.files) == 1:
                raise
    # PecanPy and the GNN benchmark keep the three arrays of a CSR matrix.
    for prefix in [name.removesuffix("indptr") for name in arrays if name.endswith("indptr")]:
        indices, starts = arrays.pop(prefix + "indices"), arrays.pop(prefix + "indptr")
        shape = tuple(arrays.pop(prefix + "shape", np.full(2, len(starts) - 1)).tolist())
        check_size(file, nodes=max(shape))
        matrix = sparse.csr_array((arrays.pop(prefix + "data", np.ones(len(indices))), indices, starts), shape=shape)
        arrays[prefix.removesuffix("_matrix.").rstrip("_.") or "adj"] = matrix
    return arrays


def choose_array(variables: Mapping[str, Any], chosen: str | None, likely: Sequence[str], file: InputFile) -> str:
    """`likely` are the names that fit."""
    if chosen is not None and chosen not in variables:
        raise InputError(f"{file}: `matrix: {chosen}` is not among {listed(list(variables))}")
    if chosen is None and not likely:
        raise InputError(f"{file}: no array with rows and columns among {listed(list(variables))}")
    if chosen is None and len(likely) > 1:
        raise Question(file, f"any of {listed(likely)} could be meant", *({"matrix": name} for name in likely[:6]))
    return chosen or likely[0]


def find_ids(variables: Mapping[str, Any], file: InputFile, size: int | None = None) -> list[str] | None:
    """The names of the rows, if an array holds them."""
    vectors = [name for name, value in variables.items() if value.size in value.shape and not sparse.issparse(value)]
    named = [name for name in _ID_NAMES if name in vectors]
    texts = [name for name in vectors if variables[name].dtype.kind in "US" and name not in _LABEL_NAMES]
    for name in named[:1] or texts:
        ids = list(map(cell_text, variables[name].ravel().tolist()))
        if len(set(ids)) == len(ids) and size in (None, len(ids)) and (named or size):
            return ids
        if name in _ID_NAMES[:4]:
            raise InputError(f"{file}: {name!r} does not give every row an id of its own")
    return None


def is_edge_array(array: Any) -> bool:
    """Pairs of node numbers in two rows or two columns, perhaps with a third of weights. Not a matrix of 0 and 1."""
    if sparse.issparse(array) or array.ndim != 2 or array.shape[0] == array.shape[1] or not array.size:
        return False
    ends = _edge_columns(array)[:2]
    if len(_edge_columns(array)) not in (2, 3) or array.dtype.kind not in "iufU":
        return False
    return array.dtype.kind == "U" or bool(ends.max() > 1 and ends.min() >= 0 and (ends % 1 == 0).all())


def _edge_columns(array: Any) -> Any:
    return array.T if array.shape[1] == 2 or (array.shape[0] != 2 and array.shape[1] == 3) else array


def edge_array_listing(array: Any, settings: ReadSettings, origin: object, weights: Any = None) -> Listing:
    array = array.astype(array.dtype.newbyteorder("="), copy=False)  # Arrow takes no other order of bytes.
    columns = [*_edge_columns(array), *([] if weights is None else [weights])]
    names = None if weights is None else ["source", "target", "weight"]
    return read_edge_list(array_table(columns, names, origin), settings)


def two_dimensional(variables: Mapping[str, Any]) -> list[str]:
    """Apart from the masks of a split."""
    return [name for name, value in variables.items() if value.ndim == 2 and not part_named(name)]


def _likely_graphs(variables: Mapping[str, Any]) -> list[str]:
    named = [name for name in _MATRIX_NAMES if name in variables]
    tables = [name for name in two_dimensional(variables) if name not in _LABEL_NAMES + FEATURE_NAMES]
    square = [name for name in tables if variables[name].shape[0] == variables[name].shape[1] > 1]
    return named[:1] or square or tables or list(variables)[: len(variables) == 1]


def _with_numbered_nodes(array: Any, others: Mapping[str, Any], file: InputFile, settings: ReadSettings) -> Listing:
    """Beside ids, labels or features, the numbers in an array of edges are rows of those."""
    weights = next((others[name].ravel() for name in _WEIGHT_NAMES if name in others), None)
    if weights is not None and (len(_edge_columns(array)), len(weights)) != (2, _edge_columns(array).shape[1]):
        raise InputError(f"{file}: there is not exactly one weight for each edge")
    sizes = [others[name].shape for name in _LABEL_NAMES + FEATURE_NAMES if name in others and others[name].ndim]
    ids = find_ids(others, file) or (numbered(sizes[0][0] if sizes[0][0] > 1 else sizes[0][-1]) if sizes else None)
    if ids is None:
        return edge_array_listing(array, settings, file, weights)
    listing = edge_array_listing(array, settings.model_copy(update={"bipartite": False}), file, weights)
    # They are rows from 0, or the ids themselves, or rows from 1 as in MATLAB.
    for names in (numbered(len(ids)), ids, numbered(len(ids), 1))[array.dtype.kind == "U" :]:
        if (row := {name: at for at, name in enumerate(names)}).keys() >= set(listing.nodes):
            ends = np.array([row[node] for node in listing.nodes], np.int32)[[listing.sources, listing.targets]]
            nodes = names if ids == numbered(len(ids)) else ids
            return replace(listing, nodes=nodes, sources=ends[0], targets=ends[1], in_columns=False)
    raise InputError(f"{file}: the edges name nodes beyond the {len(ids):,} that the other arrays describe")


def label_table(file: InputFile) -> Table:
    """A vector of classes or a matrix of 0 and 1, with any ids before it."""
    variables = load_arrays(file)
    others = [name for name in variables if name not in _ID_NAMES and not part_named(name)]
    likely = [name for name in _LABEL_NAMES if name in variables][:1] or others
    if len(likely) != 1 or not 1 <= variables[likely[0]].ndim <= 2:
        raise InputError(f"{file}: no array of labels among {listed(list(variables))}; call it 'labels'")
    values = variables[likely[0]]
    values = values.toarray() if sparse.issparse(values) else values
    columns = [values.ravel()] if values.size in values.shape else list(values.T)
    if ids := find_ids({name: variables[name] for name in _ID_NAMES if name in variables}, file, len(columns[0])):
        return array_table([ids, *columns], ["id", *numbered(len(columns))], file)
    return array_table(columns, None, file)


def _labels(values: Any, size: int, settings: ReadSettings, file: InputFile) -> Labels | None:
    """From a vector of classes, or from a matrix of nodes × classes in which 1 marks a member."""
    if values.shape in ((size,), (size, 1), (1, size)):
        vector = (values.toarray() if sparse.issparse(values) else values).ravel()
        distinct, codes = np.unique(vector, return_inverse=True)
        names = list(map(cell_text, distinct.tolist()))
        marks = missing_marks(names, settings, lambda _: file, of_ids=False)
        is_class = np.array([name not in marks for name in names])
        membership = sparse.csr_array((np.ones(size, bool), (np.arange(size), codes)))[:, is_class]
        return Labels([name for name in names if name not in marks], membership, missing=size - membership.nnz)
    if values.ndim != 2 or size not in values.shape or max(values.shape) > 100 * size:
        return None
    if not np.isin(values.data if sparse.issparse(values) else values, (-1, 0, 1)).all():
        return None
    membership = sparse.csr_array((values if values.shape[0] == size else values.T) > 0)
    return Labels(numbered(membership.shape[1]), membership)
