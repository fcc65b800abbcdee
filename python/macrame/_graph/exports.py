from macrame._graph.base import GraphBase


class ExportMethods(GraphBase):
    __slots__ = ()
