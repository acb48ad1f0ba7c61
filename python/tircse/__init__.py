"""Common-subexpression elimination for TIR loop nests.

The functions here take and give TVMScript as text, and need no TVM. The pass that runs inside TVM
is in `tircse.tvm`.
"""

from ._library import Dialect, Error
from ._library import version as _version
from ._optimize import Goal, Level, optimize

__all__ = ["Dialect", "Error", "Goal", "Level", "optimize"]
__version__: str = _version().decode()
