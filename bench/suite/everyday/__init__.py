"""The operators of a model's pre- and post-processing. Each module here has some `FAMILIES`."""

import importlib
import pkgutil

from ..problems import by_name

EVERYDAY = {
    name: workload
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for name, workload in by_name(importlib.import_module(module.name).FAMILIES).items()
}
