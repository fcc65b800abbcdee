"""Random writes, transactions and forks against a naive list of facts."""

import os
import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

import macrame as mc
from ledger_model import ALWAYS, END, FIELDS, Branch, assert_rows, end_at, neighbourhood

EPOCH = datetime(2020, 1, 1, tzinfo=UTC)
TIME = pa.timestamp("us", "UTC")
TYPES = [None, "b", "a"]
PLACEHOLDER = "placeholder"
BLANK = (None,) * len(FIELDS)


def moment(t):
    return None if t in (None, ALWAYS, END) else EPOCH + timedelta(days=t)


def ending(t):
    return mc.FOREVER if t == END else moment(t)


def edge_row(fact):
    _, source, target, kind = fact.subject
    weight, note = fact.values
    return (source, target, kind, weight, moment(fact.start), moment(fact.end), note)


def edge_rows(table, *further):
    names = ("source", "target", "edge_type", "weight", "valid_from", "valid_to", "note", *further)
    return [tuple(row.get(name) for name in names) for row in table.to_pylist()]


def in_order(facts, key=lambda fact: fact.start):
    return sorted(facts, key=lambda f: (*f.subject[:3], f.subject[3] or "", key(f)))


class Run:
    def __init__(self, path, seed):
        self.path, self.random = path, random.Random(seed)
        self.ids = [f"n{i * 7}" if seed % 2 else (i - 3) << 40 for i in range(4 + seed % 3 * 5)]
        self.models = {"main": Branch()}
        self.db = mc.Database.open(path)
        self.stamps = [self.db.recorded_at]

    def pick(self, *options):
        return self.random.choice(options)

    def interval(self):
        start = self.random.randrange(END - 1)
        return start, self.pick(None, None, END, start + 1, self.random.randrange(start + 1, END))

    def node(self, model):
        """Return an id that may be written to."""
        return self.pick(*(i for i in self.ids if not model.cells("retired", i)))

    def edges(self, db, model):
        keep, rows = self.random.random() < 0.2, {}
        for _ in range(self.pick(1, 1, 1, 5, 150)):
            start, end = self.interval()
            key = (self.node(model), self.node(model), self.pick(*TYPES), start)
            rows[key] = (end, self.pick(1.0, 2.5, -1.0), self.pick(None, None, "x", "yy"))
        for edge in {key[:3] for key in rows}:
            claims = [
                (key[3], row[0], lambda _, values=row[1:]: values)
                for key, row in rows.items()
                if key[:3] == edge
            ]
            assert_rows(model.cells("edge", *edge), claims, keep)
            for cells in (model.cells("concept", end) for end in edge[:2]):
                if not cells:
                    assert_rows(cells, [(ALWAYS, END, lambda _: PLACEHOLDER)], False)
        flat = [(*k[:3], w, moment(k[3]), ending(end), note) for k, (end, w, note) in rows.items()]
        options = {"on_conflict": "keep" if keep else "replace"}
        if len(flat) == 1:
            *edge, start, end, note = flat[0]
            options |= {"valid_from": start, "valid_to": end, "properties": {"note": note}}
            return db.assert_edge(*edge, **options)
        names = ("source", "target", "edge_type", "weight", "valid_from", "valid_to", "note")
        columns = zip(*flat, flat[0], strict=True)  # a row may be repeated
        return db.write_edges(dict(zip(names, map(list, columns), strict=True)), **options)

    def retire_edge(self, db, model):
        edge = (self.pick(*self.ids), self.pick(*self.ids), self.pick(*TYPES))
        at = self.random.randrange(END)
        end_at(model.cells("edge", *edge), at)
        return db.retire_edge(*edge, at=moment(at))

    def concept(self, db, model):
        node, keep = self.node(model), self.random.random() < 0.2
        given = {name: self.pick(None, "", "p", "q") for name in FIELDS if self.pick(0, 1)}
        cells = model.cells("concept", node)
        if PLACEHOLDER in {values for _, values in cells.values()}:
            cells.clear()

        def revise(old):
            return tuple(given.get(n, v) for n, v in zip(FIELDS, old or BLANK, strict=True))

        start, end = self.pick((None, None), (None, None), self.interval())
        if start is not None or not cells:
            assert_rows(cells, [(ALWAYS if start is None else start, end, revise)], keep)
        elif not keep:
            cells.update({t: ((v, old), revise(old)) for t, (v, old) in cells.items()})
        return db.upsert_concept(
            node,
            **{name: value for name, value in given.items() if name != "size"},
            properties={name: value for name, value in given.items() if name == "size"},
            valid_from=moment(start),
            valid_to=ending(end),
            on_conflict="keep" if keep else "replace",
        )

    def retire_concept(self, db, model):
        node = self.pick(*self.ids[1:])
        cells, retired = model.cells("concept", node), model.cells("retired", node)
        if not cells:
            with pytest.raises(mc.NodeNotFoundError):
                db.retire_concept(node)
            return self.edges(db, model)
        if retired:
            retired.clear()
            return db.restore_concept(node)
        if self.pick(0, 1):
            assert_rows(retired, [(ALWAYS, END, lambda _: ())], False)
            return db.retire_concept(node)
        at = self.random.randrange(END // 2, END)
        end_at(cells, at)
        cells.update({t: (v, BLANK) for t, (v, old) in cells.items() if old == PLACEHOLDER})
        return db.retire_concept(node, at=moment(at))

    def write(self):
        name = self.pick(*self.models)
        kinds = (self.edges,) * 4 + (self.retire_edge, self.concept, self.concept)
        return self.pick(*kinds, self.retire_concept)(self.db.branch(name), self.models[name])

    def step(self):
        if self.random.random() < 0.04:
            parent, name = self.pick(*self.models), f"fork {len(self.models)}"
            self.db.branch(parent).fork(name)
            self.models[name] = self.models[parent].fork()
            self.stamps.append(self.db.recorded_at)
            return
        if self.random.random() < 0.2:
            with self.db.transaction() as receipt:
                for _ in range(self.pick(1, 3, 8)):
                    self.write()
        else:
            receipt = self.write()
        changes = [model.net_change() for model in self.models.values()]
        ended = [fact for facts, _ in changes for fact in facts if fact.values != PLACEHOLDER]
        assert receipt.replaced == len(ended)
        assert (receipt.recorded_at > self.stamps[-1]) == any(map(any, changes))
        self.stamps.append(receipt.recorded_at)
        for model in self.models.values():
            model.commit(receipt.recorded_at)

    def compare(self):
        name = self.pick(*self.models)
        db, model = self.db.branch(name), self.models[name]
        recorded = self.pick(*self.stamps, *self.stamps[-1:] * 20)
        recorded -= timedelta(microseconds=self.pick(0, 0, 1))
        start = self.random.randrange(END - 1)
        end = self.pick(start + 1, self.random.randrange(start + 1, END))
        when = {"as_of_recorded": recorded, "content": True}
        if end == start + 1:
            when["as_of_valid"] = moment(start)
        else:
            when["during"] = (moment(start), moment(end))
        types, least = self.pick(None, None, ["a"], [None, "b"]), self.pick(-5, -5, 0, 2)
        when |= {"edge_types": types, "min_weight": least}
        concepts, edges = model.graph(recorded, start, end, types, least)
        self.same(db.snapshot(**when), concepts, edges)

        node, hops = self.pick(*self.ids), self.pick(0, 1, 1, 2, 9)
        walk = {"direction": self.pick("out", "in", "both"), "fringe": self.pick(False, True)}
        if node not in concepts:
            with pytest.raises(mc.NodeNotFoundError):
                db.load_subgraph(node, hops, **when)
        else:
            nodes, among = neighbourhood(edges, node, hops, **walk)
            graph = db.load_subgraph(node, hops, signed=True, **walk, **when)
            self.same(graph, {n: concepts[n] for n in nodes}, among)
            size = graph.estimated_bytes()
            with pytest.raises(mc.SubgraphTooLargeError) as refusal:
                db.load_subgraph(node, hops, size - 1, signed=True, **walk, **when)
            assert refusal.value.n == size

        facts = [fact for fact in model.facts if fact.subject[:2] == ("edge", node)]
        facts = in_order(facts, lambda fact: (fact.recorded_from, fact.start))
        expected = [(*edge_row(f), f.recorded_from, f.recorded_to) for f in facts]
        assert edge_rows(db.history(node), "recorded_from", "recorded_to") == expected

    @staticmethod
    def same(graph, concepts, edges):
        assert edge_rows(graph.edges()) == [edge_row(fact) for fact in in_order(edges)]
        names = ("node", *FIELDS, "valid_from", "valid_to")
        assert [tuple(map(row.get, names)) for row in graph.nodes().to_pylist()] == [
            (n, *(BLANK if f.values == PLACEHOLDER else f.values), moment(f.start), moment(f.end))
            for n, f in sorted(concepts.items())
        ]

    def reopen(self):
        self.db.close()
        self.db = mc.Database.open(self.path)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MACRAME_SEEDS", 4))))
def test_agrees_with_a_list_of_facts(tmp_path, seed):
    run = Run(tmp_path / "facts.db", seed)
    for upkeep in (run.reopen, lambda: run.db.rebuild(), run.reopen):
        for _ in range(25):
            run.step()
            run.compare()
        assert run.db.check() == []
        upkeep()
        for _ in range(10):
            run.compare()
    run.db.close()
