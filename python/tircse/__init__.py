"""Common-subexpression elimination for TIR loop nests.

The functions here take and give TVMScript as text, and need no TVM. The pass that runs inside TVM
is in `tircse.tvm`.
"""

from ._analyze import analyze
from ._library import Dialect, Error
from ._library import version as _version
from ._optimize import Goal, Level, optimize
from ._rules import check_rules, simplify
from ._run import Comparison, check, run

__all__ = [
    "Comparison",
    "Dialect",
    "Error",
    "Goal",
    "Level",
    "analyze",
    "check",
    "check_rules",
    "optimize",
    "run",
    "simplify",
]
__version__: str = _version().decode()
