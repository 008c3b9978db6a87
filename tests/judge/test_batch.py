import csv
import io
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judge_server import FAULTS, Exchange

from agent_jev_hooks.judge import records
from agent_jev_hooks.judge.journal import journal_file
from agent_jev_hooks.judge.tables import read_table

ITEMS = [{"id": "a", "text": "A bug, in the café"}, {"id": "b", "text": "An idea; 想法"}]
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)
CSV = 'id,text\na,"A bug, in the café"\nb,An idea; 想法\n'
TABLE = "id\tkind\na\tbug\nb\tidea\n"
BATCH = ("batch", "items.txt", "-q", "q.json")


def write_items(count):
    Path("items.txt").write_text("".join(f"bug {number}\n" for number in range(count)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("a.jsonl", LINES, id="lines"),
        pytest.param("a.json", f"\n{LINES}\n\n", id="lines-named-json"),
        pytest.param("a", LINES, id="no-suffix"),
        pytest.param("a.json", json.dumps(ITEMS, indent=2), id="array"),
        pytest.param("a.json", "[\n" + LINES.replace("\n", ",\n", 1) + "]", id="array-by-line"),
        pytest.param("a.json", json.dumps({"total": 2, "comments": ITEMS}), id="wrapped"),
        pytest.param("a.json", "\n".join(json.dumps(item, indent=1) for item in ITEMS), id="from-jq"),
        pytest.param("a.CSV", CSV, id="csv"),
        pytest.param("a.csv", 'sep=;\nid;text\na;A bug, in the café\nb;"An idea; 想法"', id="semicolons"),
        pytest.param("a.tsv", "id\ttext\na\tA bug, in the café\nb\tAn idea; 想法\n", id="tabs"),
        pytest.param("a.csv", f"Comments,\nExported,today\n,\n{CSV}\n,\n", id="title"),
        pytest.param("a.csv", ',ID , text,\n0,a, "A bug, in the café",\n1,b,An idea; 想法,\n', id="spare-columns"),
    ],
)
def test_every_way_of_saving_gives_the_same(run, server, name, text, encoding):
    Path(name).write_text(text, encoding, newline="\r\n")
    assert run("batch", name, "-q", "q.json").stdout == TABLE
    assert sorted((body["state"] for body in server.bodies), key=str) == [{"text": item["text"]} for item in ITEMS]


@given(
    st.lists(st.text('ab,;|\t"\n é', min_size=1).map(lambda text: f"<{text}>"), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([["text"], ["id", "text"], ["text", "more", "id"]]),
)
def test_a_written_table_reads_back(texts, separator, header):
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if len(header) == 1 else csv.QUOTE_MINIMAL
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(
        [header, *([text] * len(header) for text in texts)]
    )
    assert list(read_table(file, ["id", "text"])) == [dict.fromkeys(header, text) for text in texts]


@given(
    st.lists(st.integers() | st.floats(0, 1e30) | st.text('],"\n') | st.lists(st.booleans())),
    st.sampled_from([None, 2]),
)
def test_an_array_reads_back_wherever_its_chunks_end(tmp_path, monkeypatch, values, indent):
    monkeypatch.setattr(records, "CHUNK", 5)
    (tmp_path / "a.json").write_text(json.dumps(values, indent=indent))
    assert [record.value for record in records.read_records(str(tmp_path / "a.json"))] == values


def test_text_is_an_item_a_line_named_by_its_line(run):
    result = run("batch", "-", "-q", "q.json", "--json", input="[10:00] a bug\n\nan idea\n")
    assert [json.loads(line) for line in result.stdout.splitlines()] == [
        {"id": 1, "answers": {"kind": "bug"}, "probabilities": {"kind": 0.95}},
        {"id": 3, "answers": {"kind": "idea"}, "probabilities": {"kind": 0.95}},
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\na,café\n".encode("cp1252"), "--encoding"),
        ("a.csv", b'id,text\na,"open\nb,fine\n', "line 2 has a stray or unclosed quote"),
        ("a.csv", b"text,text\na,b\n", "two columns are named 'text'"),
        ("a.csv", b"id,text\n", "holds no items"),
        ("a.json", b'{"old": ["a"], "new": ["b"]}', "any of the lists old, new"),
        ("a.json", b'["a",\n"b"\n"c"]', "line 3"),
        ("a.json", b'["a",\n"b"] "c"', "more text after"),
        ("a.xlsx", b"PK", "save it as CSV"),
    ],
)
def test_an_unreadable_file_is_named_before_anything_is_paid_for(run, server, name, content, message):
    Path(name).write_bytes(content)
    result = run("batch", name, "-q", "q.json")
    assert (result.exit_code, result.stdout, server.bodies) == (1, "", [])
    assert message in result.stderr


def test_another_encoding_and_id_can_be_named(run):
    Path("a.csv").write_text("编号,text\n甲,bug\n", "gbk")
    assert run("batch", "a.csv", "-q", "q.json", "--encoding", "gbk", "--id", "编号").stdout == "id\tkind\n甲\tbug\n"


def test_unsure_conclusions_are_marked_and_ids_stay_text(run, server):
    server.behave = lambda exchange: exchange.answer(sure=0.5)
    result = run("batch", "-", "-q", "q.json", input=json.dumps({"id": "=1+1\t\x1b[2J", "text": "bug"}))
    assert result.stdout == "id\tkind\n'=1+1\\t\\x1b[2J\tbug?\n"


def test_requests_run_side_by_side_and_print_in_order(run, server):
    together = threading.Barrier(4, timeout=20)
    server.behave = lambda exchange: (together.wait(), exchange.answer())
    write_items(12)
    assert run(*BATCH, "--jobs", "4").stdout.splitlines()[1:] == [f"{number}\tbug" for number in range(1, 13)]


def test_a_failed_item_costs_only_itself_and_is_retried_alone(run, server):
    Path("a.jsonl").write_text(f'{{"id": "c", "text": "curl"}}\n{{broken\n{{"id": "d", "text": ""}}\n{LINES}', "utf-8")
    server.behave = lambda exchange: (FAULTS["firewall"] if "curl" in str(exchange.body) else Exchange.answer)(exchange)
    result = run("batch", "a.jsonl", "-q", "q.json")
    assert result.stdout == "id\tkind\nc\terror\n2\terror\nd\terror\na\tbug\nb\tidea\n"
    assert result.exit_code == 1
    assert "Item c: a firewall" in result.stderr
    server.behave = Exchange.answer
    assert "c\tother" in run("batch", "a.jsonl", "-q", "q.json").stdout
    assert len(server.bodies) == 4


def test_no_conclusion_is_drawn_from_a_missing_text(run):
    items = [{"text": "bug", "by": "Ann"}, {"text": None, "by": "Bo"}, {"by": "Cy"}]
    assert run("batch", "-", "-q", "q.json", input=json.dumps(items)).stdout == "id\tkind\n1\tbug\n2\terror\n3\terror\n"


def test_answers_are_reused_only_for_the_same_text_questions_and_model(run, server):
    def requests_made(*options):
        server.bodies.clear()
        assert run(*BATCH, *options).exit_code == 0
        return len(server.bodies)

    Path("items.txt").write_text("private bug\nidea\nprivate bug\n")
    assert requests_made() == 2
    Path("items.txt").write_text("idea\nnew\nprivate bug\n")
    assert requests_made() == 1
    assert requests_made("--model", "another") == requests_made("--fresh") == 3
    Path("q.json").write_text(Path("q.json").read_text().replace("A wish", "A proposal"))
    assert requests_made() == 3
    assert b"private" not in journal_file().read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_an_interrupted_batch_resumes_without_paying_twice(run, server, name, code):
    def interrupt(exchange):
        if len(server.bodies) == 11:
            process.send_signal(getattr(signal, name))
        exchange.answer()

    write_items(30)
    server.behave = interrupt
    process = subprocess.Popen(
        [sys.executable, "-m", "agent_jev_hooks", *BATCH, "--jobs", "1"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job starts with it ignored.
    )
    assert process.wait(60) == code
    assert len(run(*BATCH).stdout.splitlines()) == 31
    assert len(server.bodies) == (30 if name == "SIGINT" else 31)  # A kill loses the one reply that was on its way.


def test_a_wrong_key_stops_the_batch_at_once(run, server):
    server.behave = lambda exchange: exchange.send(401, {})
    write_items(100)
    result = run(*BATCH)
    assert "agent-jev key" in result.stderr
    assert len(server.bodies) <= 8


def test_items_that_crash_the_server_cannot_hold_up_the_rest(run, server):
    server.behave = lambda exchange: exchange.send(500, {}) if "poison" in str(exchange.body) else exchange.answer()
    Path("items.txt").write_text("".join(f"poison {number}\n" for number in range(20)) + "bug\n")
    assert "Run the same command again" in run(*BATCH, "--jobs", "1").stderr
    assert "21\tbug" in run(*BATCH, "--jobs", "1").stdout
