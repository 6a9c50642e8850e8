"""A list of callbacks, each of which stays on it for the length of a `with` block."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

T = TypeVar("T")


class Listeners(Generic[T]):
    def __init__(self) -> None:
        self._callbacks: list[Callable[[T], None]] = []

    def __bool__(self) -> bool:
        return bool(self._callbacks)

    @contextmanager
    def including(self, callback: Callable[[T], None]) -> Iterator[None]:
        self._callbacks.append(callback)
        try:
            yield
        finally:
            self._callbacks.remove(callback)

    def notify(self, value: T) -> None:
        for callback in self._callbacks:
            callback(value)
