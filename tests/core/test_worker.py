"""The worker is a cache: whatever becomes of it, the next event is answered."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from wired import HOOK, Wired, eventually

PID = "@gate\ndef before_tool(event): return Advise(f'pid {os.getpid()} {event.command}.')"


def test_one_worker_answers_event_after_event(resident):
    resident.add_gate(PID)
    replies = [resident.before(word) for word in ("a", "b")]
    (pid,) = resident.workers()
    assert all(f"pid {pid} " in reply for reply in replies)


def test_sixteen_clients_at_once_are_all_counted_and_leave_one_worker(wired):
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: wired.fail(), range(16)))
    assert wired.counts() == [16]
    assert len(wired.workers()) == int(wired.env["AGENT_JEV_WORKER"])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP, signal.SIGHUP])
def test_a_signalled_worker_is_replaced_and_loses_nothing(resident, number):
    resident.fail()
    (pid,) = resident.workers()
    os.kill(pid, number)
    if number != signal.SIGSTOP:
        eventually(lambda: not resident.workers())
    resident.fail()
    assert "repeat" in resident.fail()
    assert resident.counts() == [3]
    assert resident.workers() not in ([], [pid])


def test_stop_ends_even_a_suspended_worker_and_leaves_the_counts_on_disk(resident):
    resident.fail()
    os.kill(resident.workers()[0], signal.SIGSTOP)
    assert "Stopped 1 worker." in resident.cli("worker", "stop").stderr
    assert "yaml" in (resident.state / "failure_counts.json").read_text()
    assert "Stopped 0 workers." in resident.cli("worker", "stop").stderr


def test_the_counts_reach_the_disk_with_no_command_run(wired):
    wired.fail()
    eventually((wired.state / "failure_counts.json").exists)


def test_an_idle_worker_exits(resident):
    resident.env["AGENT_JEV_IDLE_SECONDS"] = "0.2"
    assert resident.fail()
    eventually(lambda: not resident.workers())
    assert not list(resident.home.rglob("*.sock"))


def test_a_changed_gate_or_config_shows_in_the_next_event(wired):
    assert not wired.before("ls")
    for word in "one", "two":
        wired.add_gate(f"@gate\ndef before_tool(event): return Advise('{word}')")
        assert f"custom: {word}" in wired.before("ls")
    wired.write(wired.config / "config.toml", '[gates.custom]\nmode = "off"')
    assert not wired.before("ls")


def test_an_upgrade_shows_in_the_next_event(resident):
    package = resident.home / "lib/agent_jev_hooks"
    shutil.copytree(HOOK.parent, package)
    resident.argv[3] = str(package / "hook.py")
    assert "[agent-jev]" in resident.fail()
    shutil.rmtree(package)
    shutil.copytree(HOOK.parent, package)
    (package / "verdicts.py").write_text((package / "verdicts.py").read_text().replace("[agent-jev]", "[newer]"))
    assert "[newer]" in resident.fail("bash: jq: command not found")


def test_a_socket_path_of_any_length_works(home):
    wired = Wired(home / ("long" * 40))
    assert wired.fail()
    assert len(wired.workers()) == 1
    wired.close()


def test_only_the_user_can_reach_the_worker_or_read_the_state(resident):
    resident.fail()
    resident.cli("worker", "stop")
    for folder in resident.home / ".cache/agent-jev/workers", resident.state:
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert all(not path.stat().st_mode & 0o077 for path in resident.state.rglob("*") if path.is_file())


@pytest.mark.parametrize("flaw", ["open to all", "another's"])
def test_a_listener_in_a_folder_that_is_not_ours_alone_is_never_spoken_to(resident, monkeypatch, flaw):
    if flaw == "another's" and os.geteuid():
        pytest.skip("only root can give a folder away")
    resident.fail()
    (path,) = resident.home.rglob("*.sock")
    resident.cli("worker", "stop")
    path.parent.chmod(0o777) if flaw == "open to all" else os.chown(path.parent, 65534, 65534)
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as impostor:
        impostor.bind(path.name)
        impostor.listen()
        assert "missing_dependency" in resident.fail("bash: jq: command not found")
        impostor.setblocking(False)
        with pytest.raises(BlockingIOError):
            impostor.accept()


def test_two_projects_share_no_environment_or_folder(wired):
    wired.add_gate(
        "@gate\ndef before_tool(event):\n"
        "    return Advise(f\"{event.env['WHO']} {os.environ['WHO']} {event.project.name} {os.getcwd()}.\")"
    )
    for name in "ada", "bob", "ada":
        wired.project, wired.env["WHO"] = wired.home / name, name
        wired.project.mkdir(exist_ok=True)
        assert f"{name} {name} {name} {wired.project}." in wired.before("ls")


def test_a_deleted_cache_folder_costs_nothing(resident):
    resident.env["AGENT_JEV_IDLE_SECONDS"] = "5"
    resident.fail()
    shutil.rmtree(resident.home / ".cache")
    resident.fail()
    assert "repeat" in resident.fail()


def test_the_windows_handshake_needs_both_secrets(home):
    """Loopback with secrets is how Windows reaches a worker; its two halves run anywhere."""
    script = """
import socket, sys, threading
from agent_jev_hooks.client import windows
from agent_jev_hooks.worker.door import Door
socket.SO_EXCLUSIVEADDRUSE, sys.platform, address = socket.SO_KEEPALIVE, "win32", sys.argv[1] + "/worker"
with Door(address, "project") as door:
    def serve():
        while True:
            with door.accept() as guest:
                door.greet(guest)
    threading.Thread(target=serve, daemon=True).start()
    card = open(address + ".card").readline().split()
    for wrong in None, 2, 3:
        open(address + ".card", "w").write(" ".join("0" * 32 if n == wrong else w for n, w in enumerate(card)))
        try:
            print(bool(windows.deliver(address, b"")))
        except ConnectionError:
            print(False)
"""
    done = subprocess.run([sys.executable, "-c", script, home], capture_output=True, text=True)
    assert done.stdout.split() == ["True", "False", "False"], done.stderr
