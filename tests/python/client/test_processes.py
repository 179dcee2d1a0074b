"""Servers, pickling, threads and forks."""

import multiprocessing
import pickle
import socket
import threading
import urllib.request

import pytest

import gannet


def answer(query):
    return query([10, 20], gannet.RandomKey(5)).nodes.tolist()


def in_child(method, function, argument):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply_async(function, [argument]).get(timeout=120)


def test_a_query_is_pickled_as_an_address(graph):
    query = gannet.GATQuery(graph, fanouts=[1, 1])
    assert len(pickle.dumps(query)) < 1500
    assert pickle.loads(pickle.dumps(graph)).address == graph.address
    assert in_child("spawn", answer, query) == answer(query)


def test_results_are_pickled_whole(graph):
    batch = pickle.loads(pickle.dumps(gannet.GATQuery(graph, pad=False)([20])))
    assert batch.nodes.tolist() == [20, 10, 30, 40]


def test_a_pickled_graph_refuses_another_in_its_place(tmp_path):
    pickled = pickle.dumps(gannet.write_graph(tmp_path / "g", [1], [2]))
    gannet.write_graph(tmp_path / "g", [1], [3], force=True)
    copy = pickle.loads(pickled)
    with pytest.raises(gannet.FailedPreconditionError, match="another graph"):
        copy.nodes()


INHERITED = {}


def answer_inherited(name):
    return answer(INHERITED[name])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_after_a_fork_files_work_and_servers_say_why_not(folder, server):
    local = INHERITED["local"] = gannet.GATQuery(gannet.Graph.open(folder))
    served = INHERITED["served"] = gannet.GATQuery(gannet.Graph.connect(server.address))
    assert in_child("fork", answer_inherited, "local") == answer(local)
    for function, argument in (answer_inherited, "served"), (answer, served):
        with pytest.raises(gannet.FailedPreconditionError, match="spawn"):
            in_child("fork", function, argument)
    assert answer(served) == answer(local)


def test_a_waiting_call_lets_other_threads_run(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    servers = []
    late = threading.Timer(0.3, lambda: servers.append(gannet.Server(folder, listen=address)))
    late.start()
    assert gannet.Graph.connect(f"grpc://{address}", timeout=60).info.nodes == 5
    late.join()
    servers[0].close()


def test_a_server_ends_with_its_block(folder):
    with (
        gannet.Server(folder, shards=[0]) as first,
        gannet.Server(folder, shards=[1], metrics="127.0.0.1:0") as second,
    ):
        graph = gannet.Graph.connect([second.address, first.address], timeout=2, quiet=True)
        for _ in range(3):
            graph.node_features(graph.nodes())
        assert graph.cache_stats().hit_rate > 0
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{second.metrics_address}/metrics") as page:
            assert b"gannet_requests_total" in page.read()
    with pytest.raises(ConnectionError, match="shard"):
        graph.degrees([10])


def test_a_server_moves_to_a_new_graph_and_clients_keep_theirs(folder, tmp_path):
    newer = tmp_path / "newer"
    gannet.write_graph(newer, [10], [11])
    with gannet.Server(folder) as server:
        old = gannet.Graph.connect(server.address)
        server.reload(newer)
        assert gannet.Graph.connect(server.address).degrees([10]).tolist() == [1]
        assert old.degrees([10]).tolist() == [3]


def test_a_token_travels_as_its_file(folder, tmp_path):
    token = tmp_path / "token"
    token.write_text("a-secret-of-sufficient-length\n")
    with gannet.Server(folder, token_file=token) as server:
        with pytest.raises(gannet.UnauthenticatedError):
            gannet.Graph.connect(server.address)
        pickled = pickle.dumps(gannet.Graph.connect(server.address, token_file=token))
        assert b"a-secret" not in pickled
        assert pickle.loads(pickled).degrees([10]).tolist() == [3]
