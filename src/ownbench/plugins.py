"""Finding a provider, harness or grader by name."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Generic, TypeVar

from ownbench.errors import InputError, suggestion

T = TypeVar("T")


class Registry(Generic[T]):
    """Built-in names, then other packages' entry points. Each is imported when first asked for."""

    def __init__(self, noun: str, group: str, built_in: Mapping[str, str]) -> None:
        self._noun = noun
        self._group = group
        self._built_in = built_in
        self._loaded: dict[str, T] = {}

    def __getitem__(self, name: str) -> T:
        if name not in self._loaded:
            self._loaded[name] = resolve_name(self._built_in.get(name) or self._installed(name))
        return self._loaded[name]

    def _installed(self, name: str) -> str:
        from importlib.metadata import entry_points

        targets = {point.name: point.value for point in entry_points(group=self._group)}
        if name not in targets:
            hint = suggestion(name, [*self._built_in, *targets])
            raise InputError(f'unknown {self._noun} "{name}". {hint}')
        return targets[name]
