"""Reads the boosters that release 3.0 stored, without xgboost.

xgboost 2.0 wrote a binary format that 3.1 cannot read. Later versions write Universal Binary JSON,
whose intercept 2.0 misreads since 3.1. Both become the parts of xgboost's JSON that trees need.
"""

import io
import json
from typing import Any, NamedTuple

import numpy as np

_UBJSON_NUMBERS = {
    b"i": ">i1",
    b"U": ">u1",
    b"I": ">i2",
    b"l": ">i4",
    b"L": ">i8",
    b"d": ">f4",
    b"D": ">f8",
}
_UBJSON_WORDS = {b"T": True, b"F": False, b"Z": None}

#: The records of the binary format. `V` is for bytes that are skipped.
_LEARNER = np.dtype([("base_score", "<f4"), ("", "V132")])
_BOOSTER = np.dtype([("n_trees", "<i4"), ("", "V156")])
_TREE = np.dtype([("", "V4"), ("n_nodes", "<i4"), ("", "V140")])
_NODE = np.dtype([("", "V4"), ("left", "<i4"), ("right", "<i4"), ("test", "<u4"), ("cut", "<f4")])
_NODE_STATISTICS = np.dtype("V16")


class Booster(NamedTuple):
    objective: str
    base_score: np.ndarray  #: one number, or one for each output
    model: dict[str, Any]  #: "trees" and "tree_info", as in xgboost's JSON


def read_booster(content: bytes) -> Booster:
    stream = io.BytesIO(content)
    if content.startswith(b"binf"):
        stream.read(4)
        return _binary(stream)
    learner = _ubjson(stream, stream.read(1))["learner"]
    base_score = np.ravel(json.loads(learner["learner_model_param"]["base_score"]))
    return Booster(learner["objective"]["name"], base_score, learner["gradient_booster"]["model"])


def _read(stream: io.BytesIO, kind: Any, count: int = 1) -> np.ndarray:
    return np.frombuffer(stream.read(np.dtype(kind).itemsize * count), kind)


def _binary(stream: io.BytesIO) -> Booster:
    base_score = _read(stream, _LEARNER)["base_score"]
    objective, _ = (stream.read(int(_read(stream, "<u8")[0])).decode() for _ in range(2))
    trees = []
    for _tree in range(_read(stream, _BOOSTER)["n_trees"][0]):
        n_nodes = int(_read(stream, _TREE)["n_nodes"][0])
        nodes = _read(stream, _NODE, n_nodes)
        _read(stream, _NODE_STATISTICS, n_nodes)
        trees.append(
            {
                "left_children": nodes["left"],
                "right_children": nodes["right"],
                "split_indices": nodes["test"] % 2**31,  # the top bit is for missing cells
                "split_conditions": nodes["cut"],
            }
        )
    model = {"trees": trees, "tree_info": _read(stream, "<i4", len(trees))}
    return Booster(objective, base_score, model)


def _ubjson(stream: io.BytesIO, marker: bytes) -> Any:
    """Read the value that starts with a marker. xgboost counts its arrays, and not its objects."""
    if marker in _UBJSON_NUMBERS:
        return _read(stream, _UBJSON_NUMBERS[marker])[0].item()
    if marker in _UBJSON_WORDS:
        return _UBJSON_WORDS[marker]
    if marker == b"S":
        return stream.read(_ubjson(stream, stream.read(1))).decode()
    if marker == b"{":
        members = {}
        while (marker := stream.read(1)) != b"}":
            key = stream.read(_ubjson(stream, marker)).decode()
            members[key] = _ubjson(stream, stream.read(1))
        return members
    if marker != b"[":
        raise ValueError("The boosted trees in this file are damaged. Fit the ensemble again.")
    if stream.read(1) == b"$":  # the items' type, and then the # before their count
        kind = _UBJSON_NUMBERS[stream.read(2)[:1]]
        return _read(stream, kind, _ubjson(stream, stream.read(1)))
    return [_ubjson(stream, stream.read(1)) for _ in range(_ubjson(stream, stream.read(1)))]
