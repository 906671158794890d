"""Conversion between a model and a JSON document with NumPy arrays, as `schema` defines it."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..io.packed_strings import PackedStrings
from .schema import PARTS

#: A JSON object that represents one value. Its key names the representation.
type Node = dict[str, Any]
#: Given the kind of a part and its values by stored field name, returns those of today's format.
type FieldMigration = Callable[[str, dict[str, Any]], dict[str, Any]]

_SCHEMA_BY_CLASS = {schema.part_class: schema for schema in PARTS}
_SCHEMA_BY_KIND = {schema.kind: schema for schema in PARTS}
#: A list of at least this many strings is stored as one UTF-8 array.
_MIN_PACKED_STRING_COUNT = 100


def encode_model(model: object) -> tuple[Node, dict[str, np.ndarray]]:
    """Return the document, and by name the arrays that it refers to.

    A part that the model refers to several times is stored once.
    """
    arrays: dict[str, np.ndarray] = {}
    part_index_by_id: dict[int, int] = {}

    def add_array(array: np.ndarray) -> str:
        name = str(len(arrays))
        arrays[name] = array
        return name

    def encode_value(value: object) -> Node:
        if schema := _SCHEMA_BY_CLASS.get(type(value)):
            if id(value) in part_index_by_id:
                return {"same": part_index_by_id[id(value)]}
            fields = {
                stored_name: encode_value(getattr(value, attribute))
                for stored_name, attribute in schema.fields.items()
            }
            part_index_by_id[id(value)] = len(part_index_by_id)
            return {"kind": schema.kind, "fields": fields}
        if isinstance(value, np.ndarray):
            return {"array": add_array(value)}
        if (
            isinstance(value, list)
            and len(value) >= _MIN_PACKED_STRING_COUNT
            and isinstance(value[0], str)
        ):
            value = PackedStrings.from_strings(value)
        if isinstance(value, PackedStrings):
            return {"text": add_array(np.frombuffer(value.buffer, np.uint8))}
        if _is_plain_json(value):
            return {"plain": value}
        if isinstance(value, Mapping):
            return {"dict": {key: encode_value(item) for key, item in value.items()}}
        if isinstance(value, list):
            return {"list": [encode_value(item) for item in value]}
        raise TypeError(f"{type(value).__name__} is not listed in models.schema.PARTS.")

    return encode_value(model), arrays


def _is_plain_json(value: object) -> bool:
    # JSON would accept a list of named tuples, but lose their class.
    if isinstance(value, list) and value and type(value[0]) in _SCHEMA_BY_CLASS:
        return False
    try:
        json.dumps(value)
    except TypeError:
        return False
    return True


def decode_model(
    document: Node,
    read_array: Callable[[str], np.ndarray],
    migrate_fields: FieldMigration | None = None,
) -> object:
    """Return the object in `document`. Raise ValueError or LookupError if it violates the schema.

    `read_array` returns an array by name. `migrate_fields` is needed for an earlier format.
    """
    parts: list[object] = []

    def decode_part(kind: str, fields: dict[str, Node]) -> object:
        packed_fields = _SCHEMA_BY_KIND[kind].packed_fields
        values = {name: decode_value(node, name in packed_fields) for name, node in fields.items()}
        if migrate_fields:
            values = migrate_fields(kind, values)
        parts.append(build_part(kind, values))
        return parts[-1]

    def decode_value(node: Node, keeps_packed: bool = False) -> object:
        match node:
            case {"plain": value}:
                return value
            case {"kind": kind, "fields": fields}:
                return decode_part(kind, fields)
            case {"same": part_index}:
                return parts[part_index]
            case {"array": name}:
                return read_array(name)
            case {"text": name}:
                strings = PackedStrings(read_array(name).tobytes())
                return strings if keeps_packed else list(strings)
            case {"dict": items}:
                return {key: decode_value(item) for key, item in items.items()}
            case {"list": items}:
                return [decode_value(item) for item in items]
        raise ValueError(f"Unknown node with the keys {[*node]}.")

    return decode_value(document)


def build_part(kind: str, values: Mapping[str, Any]) -> Any:
    """Return an instance of the class stored as `kind`, from its values by stored field name."""
    schema = _SCHEMA_BY_KIND[kind]
    if values.keys() != schema.fields.keys():
        raise ValueError(f"{kind} must have the fields {[*schema.fields]}; got {[*values]}.")
    return schema.part_class(**{schema.fields[name]: value for name, value in values.items()})
