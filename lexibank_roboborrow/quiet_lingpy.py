"""The package's access to LingPy: `lingpy` itself, and its pairwise aligners `malign`.

Importing LingPy takes over a second, mostly in SciPy, scikit-learn, NetworkX and pycldf. Lazy
imports cannot avoid that, because LingPy's `try` blocks and star imports are always eager. So
`lingpy` is imported on first use, and `malign`, which has no imports, is loaded on its own.
"""

import importlib.machinery
import importlib.util
from pathlib import Path
from typing import Any

lazy from .lingpy_setup import lingpy

__all__ = ["lingpy", "malign"]


def _load_malign() -> Any:
    """Return `lingpy.algorithm.malign`, if possible without running the `__init__` of LingPy."""
    package_spec = importlib.util.find_spec("lingpy")
    if package_spec and package_spec.origin:
        directory = Path(package_spec.origin).parent / "algorithm" / "cython"
        module_spec = importlib.machinery.PathFinder.find_spec("_malign", [str(directory)])
        if module_spec and module_spec.loader:
            module = importlib.util.module_from_spec(module_spec)
            module_spec.loader.exec_module(module)
            return module
    return lingpy.algorithm.malign


malign = _load_malign()
