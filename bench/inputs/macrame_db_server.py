"""Times macrame-db on requests from stdin: `macrame_db_server.py ITS_FOLDER CACHED_FILE`."""

import json
import os
import sys
import time
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Server:
    def __init__(self, peer, cached_file):
        self.peer, self.cached_file, self.db = peer, cached_file, None

    def take(self, rows):
        """Making its row objects is not timed."""
        ids = sorted({end for row in rows for end in row[:2]})
        self.concepts = [self.peer.ConceptUpsert(id, "", valid_from=EPOCH) for id in ids]
        self.edges = [
            self.peer.EdgeAssertion(
                source, target, "E", weight=weight, valid_from=EPOCH + timedelta(microseconds=start)
            )
            for source, target, weight, start in rows
        ]

    def load(self, path):
        with self.peer.Database.open(path) as db:
            db.write_concepts(self.concepts)
            return db.bulk_import_deferred(self.edges)

    def open(self):
        if not os.path.exists(self.cached_file):
            self.load(self.cached_file)
        self.db = self.peer.Database.open(self.cached_file)

    def walk(self, starts, hops):
        return [self.db.load_subgraph(start, hops, 256 << 20).edge_count() for start in starts]


def main():
    sys.path.insert(0, sys.argv[1])
    import macrame

    server = Server(macrame, sys.argv[2])
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        if name == "walk" and server.db is None:
            server.open()
        began = time.perf_counter()
        result = getattr(server, name)(*arguments)
        print(json.dumps([time.perf_counter() - began, result]), flush=True)
    if server.db is not None:
        server.db.close()


if __name__ == "__main__":
    main()
