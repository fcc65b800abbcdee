from macrame._graph.base import GraphBase


class WriteBackMethods(GraphBase):
    __slots__ = ()
