from macrame._stored import Stored


class GraphBase(Stored):
    __slots__ = ()
