from macrame._graph.base import GraphBase


class StructureMethods(GraphBase):
    __slots__ = ()
