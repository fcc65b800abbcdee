from macrame._graph.base import GraphBase


class PathMethods(GraphBase):
    __slots__ = ()
