"""Pickles NumPy arrays that share memory, so that a write to one still shows in the others."""

from __future__ import annotations

import sys
from typing import Any

from . import rebuilding
from .errors import NotRestorableError

SHARES_MEMORY = "it shares its memory with another object in a way that cannot be saved"


def is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(type(value), numpy.ndarray)


def owner_of(array: Any) -> tuple[Any, object]:
    """The outermost array whose memory this one uses, and the object that holds that memory."""
    owner = holder = array
    while True:
        if isinstance(holder, memoryview):
            holder = holder.obj
        # NumPy's `as_strided` puts a stand-in between a view and its array.
        elif (is_array(holder) or _is_stand_in(holder)) and holder.base is not None:
            holder = holder.base
        else:
            return owner, holder
        if is_array(holder):
            owner = holder


def reduce_shared(array: Any, owner: Any) -> tuple[Any, ...]:
    numpy = sys.modules["numpy"]
    is_dense = owner.flags.owndata or owner.flags.forc
    if type(owner) is not numpy.ndarray or not is_dense:
        raise NotRestorableError(SHARES_MEMORY)
    if array is owner:
        layout = (owner.shape, owner.strides, owner.flags.writeable)
        return rebuilding.array_owner, (OwnData(owner.ravel("K")), *layout)
    if type(array) is numpy.ndarray:
        if array.dtype.hasobject and array.dtype != owner.dtype:
            raise NotRestorableError(SHARES_MEMORY)
        offset = _address(array) - _address(owner)
        layout = (array.shape, array.strides, array.dtype)
        return rebuilding.array_view, (owner, offset, *layout, array.flags.writeable)
    plain = numpy.ndarray.view(array, numpy.ndarray)
    if type(array) in (numpy.matrix, numpy.recarray):
        return rebuilding.array_as, (plain, type(array))
    if type(array) is numpy.ma.MaskedArray:
        # Reading the public `fill_value` would store a default in the user's array.
        return rebuilding.masked_array, (plain, array.mask, array._fill_value, array.hardmask)
    raise NotRestorableError(SHARES_MEMORY)


class OwnData:
    """Pickles as the array's values, whatever memory it shares."""

    def __init__(self, array: Any) -> None:
        self.array = array


def _is_stand_in(holder: object) -> bool:
    return type(holder).__name__ == "DummyArray" and hasattr(holder, "base")


def _address(array: Any) -> int:
    return int(array.__array_interface__["data"][0])
