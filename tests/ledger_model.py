"""A naive ledger: a list of facts for each branch, over a small grid of instants."""

import itertools
from dataclasses import dataclass, field

END = 30
"""The instants are 0 to END - 1. A version that reaches END has no end."""
ALWAYS = -1
FIELDS = ("title", "content", "size")

_serial = itertools.count()


def versions(cells):
    """Return (start, end, values) for each run of instants that one version covers."""
    runs = itertools.groupby(range(ALWAYS, END), lambda t: cells.get(t))
    spans = [(list(instants), cell) for cell, instants in runs if cell]
    return [(instants[0], instants[-1] + 1, cell[1]) for instants, cell in spans]


def assert_rows(cells, rows, keep):
    """Apply (start, end or None, old values -> new values) to one subject's instants."""
    protected = set(cells) if keep else set()
    for start, end, revise in sorted(rows, key=lambda row: row[0]):
        believed = versions(cells)
        if end is None:
            end = min((t for v in believed for t in v[:2] if t > start), default=END)
        if any(s == start and end <= e and revise(v) == v for s, e, v in believed):
            continue
        version = next(_serial)
        for t in set(range(start, end)) - protected:
            cells[t] = (version, revise(cells[t][1] if t in cells else None))


def end_at(cells, at):
    for t in range(at, END):
        cells.pop(t, None)


@dataclass
class Fact:
    subject: tuple
    start: int
    end: int
    values: tuple
    recorded_from: object
    recorded_to: object = None


@dataclass
class Branch:
    """Subjects are ("edge", source, target, type), ("concept", id) and ("retired", id)."""

    facts: list = field(default_factory=list)
    draft: dict = field(default_factory=dict)

    def fork(self):
        return Branch([Fact(**vars(fact)) for fact in self.facts])

    def cells(self, *subject):
        if subject not in self.draft:
            self.draft[subject] = {
                t: ((fact.start,), fact.values)
                for fact in self.facts
                if fact.recorded_to is None and fact.subject == subject
                for t in range(fact.start, fact.end)
            }
        return self.draft[subject]

    def net_change(self):
        """Return the facts that the draft ends, and the versions that it adds."""
        drafted = {(s, *v) for s, cells in self.draft.items() for v in versions(cells)}
        believed = {
            (f.subject, f.start, f.end, f.values): f
            for f in self.facts
            if f.recorded_to is None and f.subject in self.draft
        }
        return [f for key, f in believed.items() if key not in drafted], drafted - set(believed)

    def commit(self, stamp):
        ended, added = self.net_change()
        for fact in ended:
            fact.recorded_to = stamp
        self.facts += [Fact(*version, stamp) for version in added]
        self.draft = {}

    def believed(self, recorded):
        return [
            f
            for f in self.facts
            if f.recorded_from <= recorded and (f.recorded_to is None or recorded < f.recorded_to)
        ]

    def graph(self, recorded, start, end, types=None, min_weight=float("-inf")):
        """Return each visible concept's last fact in [start, end), and the edges' facts."""
        facts = sorted(self.believed(recorded), key=lambda fact: fact.start)
        retired = {f.subject[1] for f in facts if f.subject[0] == "retired"}
        concepts, shown, edges = {}, {}, []
        for f in facts:
            instants = set(range(max(f.start, start), min(f.end, end)))
            if instants and f.subject[0] == "concept" and f.subject[1] not in retired:
                concepts[f.subject[1]] = f
                shown.setdefault(f.subject[1], set()).update(instants)
        for f in facts:
            if f.subject[0] == "edge" and f.values[0] >= min_weight:
                _, source, target, kind = f.subject
                together = shown.get(source, set()) & shown.get(target, set())
                if together & set(range(f.start, f.end)) and (types is None or kind in types):
                    edges.append(f)
        return concepts, edges


def neighbourhood(edges, start, hops, direction, fringe):
    """Return the nodes within `hops` of `start`, and the edges among them."""

    def steps(edge):
        _, source, target, _ = edge.subject
        return {"out": [(source, target)], "in": [(target, source)]}.get(
            direction, [(source, target), (target, source)]
        )

    def grown(nodes):
        return nodes | {far for edge in edges for near, far in steps(edge) if near in nodes}

    nodes = {start}
    for _ in range(hops):
        nodes = grown(nodes)
    if fringe:
        return grown(nodes), [e for e in edges if any(near in nodes for near, _ in steps(e))]
    return nodes, [edge for edge in edges if set(edge.subject[1:3]) <= nodes]
