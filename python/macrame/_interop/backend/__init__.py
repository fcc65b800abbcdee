"""The NetworkX backend, which NetworkX imports on the first call that asks for it.

Each function has the name, the arguments and the meaning of NetworkX's. One that cannot honour
its arguments raises `NotImplementedError`, which tells NetworkX to use another backend.
"""

from macrame._interop.backend.components import *  # noqa: F403
from macrame._interop.backend.converted import convert_from_nx, convert_to_nx  # noqa: F401
from macrame._interop.backend.paths import *  # noqa: F403
from macrame._interop.backend.structure import *  # noqa: F403
