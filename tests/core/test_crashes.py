"""No answered event is lost or counted twice, whenever the worker is killed."""

import os
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule
from wired import Wired

from agent_jev_hooks.client.control import residents


class Crashes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.wired = Wired(Path(self.folder.name))
        self.wired.add_gate("@gate\ndef on_tool_failure(event): return Advise(event.call_id)")
        self.answered, self.unanswered = [], 0

    def signal_workers(self, number):
        with patch.dict(os.environ, self.wired.env):
            for worker in residents():
                with suppress(ProcessLookupError):
                    os.kill(worker.pid, number)

    def note(self, payload, reply):
        self.answered += [payload] * bool(reply)
        self.unanswered += not reply

    @rule(session=st.sampled_from("ab"), resident=st.sampled_from("011"))
    def fail(self, session, resident):
        self.wired.session, self.wired.env["AGENT_JEV_WORKER"] = session, resident
        self.note(payload := self.wired.failure(), self.wired.send(payload))

    @precondition(lambda self: self.answered)
    @rule(pick=st.integers(0))
    def deliver_again(self, pick):
        assert not self.wired.send(self.answered[pick % len(self.answered)])

    @rule(number=st.sampled_from([signal.SIGKILL, signal.SIGTERM]), milliseconds=st.integers(0, 15))
    def kill_during_an_event(self, number, milliseconds):
        process = self.wired.start()
        process.stdin.write(payload := self.wired.failure())
        process.stdin.flush()
        time.sleep(milliseconds / 1000)
        self.signal_workers(number)
        self.note(payload, process.communicate()[0])
        assert process.returncode == 0

    @rule()
    def kill(self):
        self.signal_workers(signal.SIGKILL)

    def teardown(self):
        with self.folder:
            self.wired.close()
            assert len(self.answered) <= sum(self.wired.counts()) <= len(self.answered) + self.unanswered


TestCrashes = Crashes.TestCase
TestCrashes.settings = settings(max_examples=max(settings().max_examples // 10, 1), stateful_step_count=15)
