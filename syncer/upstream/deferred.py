"""Put off importing the libraries that Copier needs only to prompt: they are a third of its import time."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

PROMPTING = {
    "questionary": ("confirm", "unsafe_prompt"),
    "questionary.prompts.common": ("Choice",),
    "prompt_toolkit.lexers": ("PygmentsLexer",),
}


def _on_first_call(module: str, name: str) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return getattr(import_module(module), name)(*args, **kwargs)

    return call


@contextmanager
def prompting_deferred() -> Iterator[None]:
    """In this block, importing one of those names gives a function that imports the real one when it is called."""
    absent = [module for module in PROMPTING if module not in sys.modules]
    for module in absent:
        sys.modules[module] = ModuleType(module)
        vars(sys.modules[module]).update({name: _on_first_call(module, name) for name in PROMPTING[module]})
    try:
        yield
    finally:
        for module in absent:
            del sys.modules[module]
