import signal

from tests.web.client import serve_command

from feedstill import web


def test_the_command_serves_on_loopback_until_interrupted(shared_index):
    with serve_command(shared_index) as (process, client):
        assert client.get("/api/info").json()["feeds"] == 38
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)


def test_a_port_in_use_is_explained(cli, shared_index):
    with web.listen(0) as taken:
        result = cli("serve", "--index", shared_index, "--port", taken.getsockname()[1])
    assert result.status == 1 and "choose another with --port" in result.err


def test_a_missing_system_file_stops_the_start(cli, shared_index):
    result = cli("serve", "--index", shared_index, "--port", 0, "--system", "nowhere.toml")
    assert result.status == 1 and "nowhere.toml" in result.err
