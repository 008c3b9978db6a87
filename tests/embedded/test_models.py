"""Getting, converting and keeping models, seen through the embedder."""

import shutil
import subprocess
import sys

import pytest

from agent_jev_hooks import paths
from agent_jev_hooks.judge import Misconfigured
from agent_jev_hooks.judge.embedded import embedder

EMBED = """
import sys
from agent_jev_hooks.judge import JudgeError
from agent_jev_hooks.judge.embedded import embedder
try:
    print(embedder.load(sys.argv[1]).embed(["hello"]).shape)
except JudgeError as error:
    sys.exit(str(error))
"""


def start(model="acme/tiny", prelude=""):
    command = [sys.executable, "-c", prelude + EMBED, str(model)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_vectors_have_unit_length_and_do_not_depend_on_their_company(embedder_folder):
    model = embedder.load(str(embedder_folder))
    vectors = model.embed(["one", "这张工单", "", "half a pair \ud83d", "long " * 100_000])
    assert (vectors**2).sum(axis=1) == pytest.approx([1] * 5, abs=1e-5)
    assert vectors[0].tolist() == model.embed(["one"])[0].tolist() != vectors[1].tolist()
    assert model.embed([]).shape == (0, 16)
    assert model.tokens("one").shape == (5, 16)


def test_a_model_that_pools_its_first_token_is_pooled_so(embedder_folder):
    (embedder_folder / "1_Pooling").mkdir()
    (embedder_folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    model = embedder.load(str(embedder_folder))
    assert model.embed(["one"])[0] == pytest.approx(model.tokens("one")[0], abs=1e-6)


def test_a_folder_is_converted_once_and_again_when_it_changes(embedder_folder, write_model, capsys):
    def vector():
        return embedder.load(str(embedder_folder)).embed(["one"]).tolist()

    assert vector() == (first := vector())
    assert capsys.readouterr().err.count("converting") == 1
    write_model(embedder_folder, seed=1)
    assert vector() != first


def test_a_folder_with_an_onnx_graph_is_used_as_it_is(embedder_folder, tmp_path, capsys):
    expected = embedder.load(str(embedder_folder)).embed(["one"]).tolist()
    exported = shutil.copytree(next(paths.cache_dir().glob("models/*/model.onnx")).parent, tmp_path / "exported")
    capsys.readouterr()
    assert embedder.load(str(exported)).embed(["one"]).tolist() == expected
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("model.safetensors", None, "has none of"),
        ("model.safetensors", "cut short", "cannot convert"),
        ("config.json", '{"model_type": "llama"}', "its type is 'llama'"),
        ("config.json", '{"model_type": "bert", "hidden_act": "relu"}', "its hidden_act is 'relu'"),
        ("config.json", '{"model_type": "bert"}', "it lacks"),
        ("model.onnx", "not a graph", "damaged"),
    ],
)
def test_an_unusable_folder_names_its_fault(embedder_folder, name, content, cause):
    (embedder_folder / name).unlink(missing_ok=True)
    if content:
        (embedder_folder / name).write_text(content)
    with pytest.raises(Misconfigured, match=cause):
        embedder.load(str(embedder_folder))


def test_first_use_names_size_and_licence_and_later_uses_need_no_hub(hub):
    assert not embedder.is_ready("acme/tiny")
    assert hub.downloads == []
    out, err = start().communicate()
    assert out == "(1, 16)\n"
    assert "MB, licence isc" in err
    assert "100%" in err
    assert embedder.is_ready("acme/tiny")
    hub.downloads.clear()
    assert start().communicate() == ("(1, 16)\n", "")
    assert hub.downloads == []


def test_two_processes_share_one_download(hub):
    hub.go_on.clear()
    first = start()
    assert hub.halfway.wait(60)
    second = start()
    assert "waiting for another process" in second.stderr.readline()
    hub.go_on.set()
    assert first.communicate()[0] == second.communicate()[0] == "(1, 16)\n"
    assert hub.downloads.count("model.safetensors") == 1


def test_a_killed_download_is_made_good(hub):
    hub.go_on.clear()
    killed = start()
    assert hub.halfway.wait(60)
    killed.kill()
    killed.communicate()
    assert not embedder.is_ready("acme/tiny")
    hub.go_on.set()
    assert start().communicate()[0] == "(1, 16)\n"


def test_a_killed_conversion_is_made_good(embedder_folder):
    die_while_saving = "import onnx, os; onnx.save = lambda _, path, **__: (path.write_text('half'), os._exit(9))"
    killed = start(embedder_folder, die_while_saving)
    killed.communicate()
    assert killed.returncode == 9
    assert embedder.load(str(embedder_folder)).embed(["one"]).shape == (1, 16)
    assert not list(paths.cache_dir().glob("models/*.draft"))


@pytest.mark.parametrize("name", ["acme/typo", "./no/such/folder"])
def test_an_unknown_name_is_explained(hub, name):
    assert "neither a folder nor a model" in start(name).communicate()[1]


def test_without_a_connection_the_error_gives_ways_out(write_model):
    assert "set HF_ENDPOINT to a mirror, or name a model folder" in start(embedder.ENGLISH).communicate()[1]


def test_without_the_extra_the_error_names_it():
    assert "agent-jev-hooks[local]" in start(prelude="import sys; sys.modules['onnxruntime'] = None").communicate()[1]
