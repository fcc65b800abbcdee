"""Ctrl-C ends a long call and harms nothing. How soon is a row of the benchmark."""

import os
import signal
import threading
import time

import pytest
from jupyter_client.manager import start_new_kernel

import macrame as mc
from samples import edge_table, in_fresh_process

# Exact betweenness of this many edges takes many minutes, so only an interrupt ends it in time.
EDGES = 2_000_000


def interrupt_twice():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    graph = mc.from_edges(edge_table(EDGES))
    components, held = graph.wcc().count, None
    for work in (graph.betweenness, graph.betweenness, lambda: time.sleep(600)):
        # This thread needs the GIL, so it also shows that the call released it.
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            work()
        assert held is None or mc.memory_in_use() < held + (64 << 20)
        held = mc.memory_in_use()
    assert graph.wcc().count == components


def test_ctrl_c_stops_a_call_and_then_a_sleep():
    in_fresh_process(interrupt_twice)


def test_a_jupyter_kernel_survives_an_interrupt_and_a_restart(tmp_path):
    setup = f"""
import numpy as np, macrame as mc
ends = np.random.default_rng(0).integers(0, {EDGES // 8}, (2, {EDGES}))
g = mc.from_edges({{"source": ends[0], "target": ends[1]}})
"""
    manager, client = start_new_kernel(cwd=str(tmp_path))

    def run(code):
        return client.execute_interactive(code, timeout=60)["content"]["status"]

    def start_betweenness_and_see_its_bar():
        client.execute("g.betweenness()", stop_on_error=False)
        while True:
            message = client.get_iopub_msg(timeout=60)
            if message["msg_type"] in ("stream", "display_data") and "betweenness" in str(
                message["content"]
            ):
                return

    try:
        assert run(setup) == "ok"
        start_betweenness_and_see_its_bar()
        manager.interrupt_kernel()
        assert client.get_shell_msg(timeout=60)["content"]["ename"] == "KeyboardInterrupt"
        assert run(f"assert g.edge_count() == {EDGES} and g.wcc().count") == "ok"

        start_betweenness_and_see_its_bar()
        manager.restart_kernel()
        client.stop_channels()
        client = manager.client()
        client.start_channels()
        client.wait_for_ready(timeout=60)
        assert run(setup + "assert g.wcc().count") == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
