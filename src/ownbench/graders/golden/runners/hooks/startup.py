"""Run as each Python starts. It imports nothing until a test runner is imported."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOOKS = {"_pytest.config": "for_pytest", "unittest.suite": "for_unittest"}


class _Watcher:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _HOOKS:
            return None
        from importlib import import_module
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec:
            execute = spec.loader.exec_module

            def execute_and_hook(module: Any) -> None:
                execute(module)
                import_module(f".{_HOOKS[name]}", __package__).install(module)

            spec.loader.exec_module = execute_and_hook
        return spec


_WATCHER = _Watcher()


def install() -> None:
    if _WATCHER not in sys.meta_path:
        sys.meta_path.insert(0, _WATCHER)
