"""Players that learn or search, and the tools around them. Each command of `rummy` is a function here.

Public are the names in `__init__.pyi`, and the modules `cardnet`, `export`, `rllib`, `tianshou` and
`torchrl`. The names are imported on first use, so that playing needs no torch.
"""

import lazy_loader

import rummy_env  # noqa: F401 - it lets pickles of earlier releases find their classes

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
