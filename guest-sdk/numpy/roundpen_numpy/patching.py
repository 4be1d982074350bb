"""Changes types that C defines."""

import gc
import sys
from typing import Any


def set_attribute(owner: type, name: str, value: object) -> None:
    """Such a type refuses `setattr`, and shows only a view of its dictionary."""
    namespace: dict[str, Any]
    [namespace] = gc.get_referents(vars(owner))
    namespace[name] = value
    sys._clear_internal_caches()
