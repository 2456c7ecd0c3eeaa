import io
import json

import pytest
from PIL import Image

from tests.exchange.container import real_harbor
from tests.support.project import sums
from tests.support.server import Answer, Call, Raw, failure

KEY = "dummy-key-0123456789"
MODELS = ("openai-compatible/m", "openai/m", "anthropic/m", "google/m")


@pytest.fixture
def trajectories(project, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)

    def run(config, task=None, status=0):
        project.configure(a=config | {"api_key_env": "THE_KEY"})
        project.write("suite.yaml", [sums(1)[0] | (task or {})])
        project.cli("run", "suite.yaml", status=status)
        project.cli("export", "--format", "atif", "--out", "out")
        (file,) = (project.root / "out").glob("*.json")
        assert KEY not in file.read_text()
        return json.loads(file.read_text())

    return run


def shell(command):
    return Call("shell", {"command": command})


def test_a_chat_trial_has_its_prompt_reply_tokens_cost_and_grade(server, trajectories):
    server.reply_with(Answer(f"<think>0 and 1, {KEY}</think>\nIt is 1.", input=10, cache_read=20, output=5))
    found = trajectories(server.config(system="Be brief.", price={"input": 1, "output": 2}))
    assert [(step["step_id"], step["source"], step["message"]) for step in found["steps"]] == [
        (1, "system", "Be brief."),
        (2, "user", "What is 0 + 1?"),
        (3, "agent", "It is 1."),
    ]
    assert found["steps"][2]["reasoning_content"].startswith("0 and 1")
    assert found["final_metrics"] == {
        "total_prompt_tokens": 30,
        "total_completion_tokens": 5,
        "total_cached_tokens": 20,
        "total_cost_usd": pytest.approx(4e-5),
        "total_steps": 3,
    }
    assert (found["extra"]["task"], found["extra"]["config"], found["extra"]["score"]) == ("q0", "a", 1)


def test_what_is_unknown_is_left_out(server, trajectories):
    message = {"content": "1", "reasoning_content": "Easy."}
    server.reply_with(Raw({"choices": [{"message": message, "finish_reason": "stop"}]}))
    found = trajectories(server.config(stream=False))
    assert found["final_metrics"] == {"total_steps": 2}
    assert found["steps"][1] == {
        "step_id": 2,
        "source": "agent",
        "message": "1",
        "reasoning_content": "Easy.",
    }


def test_a_failed_trial_has_no_reply_and_no_score(server, trajectories):
    server.script = lambda request: failure(500, f"{KEY} broke it")
    found = trajectories(server.config(retries=0), status=3)
    assert [step["source"] for step in found["steps"]] == ["user"]
    assert found["extra"]["outcome"] == "error"
    assert "score" not in found["extra"]


@pytest.mark.parametrize("model", MODELS)
def test_an_agents_turns_hold_their_calls_and_results(server, trajectories, bubblewrap, model):
    server.reply_with(
        Answer("Looking.", calls=[shell("echo one"), shell("echo two")], signature="opaque"),
        Answer(calls=[shell("echo one")]),
        Answer("It is 1."),
    )
    found = trajectories(server.config(model, harness="loop"))
    first, second, last = found["steps"][1:]
    commands = {call["tool_call_id"]: call["arguments"]["command"] for call in first["tool_calls"]}
    results = {commands[each["source_call_id"]]: each["content"] for each in first["observation"]["results"]}
    assert "one" in results["echo one"]
    assert "two" in results["echo two"]
    assert [step["message"] for step in (first, second, last)] == ["Looking.", "", "It is 1."]
    assert second["tool_calls"][0]["tool_call_id"] not in commands
    assert found["final_metrics"]["total_prompt_tokens"] == 30
    assert "opaque" not in json.dumps(found)


def test_reasoning_stays_with_its_turn(server, trajectories, bubblewrap):
    def turn(thought, block, ending):
        content = [{"type": "thinking", "thinking": thought, "signature": "s"}] * bool(thought) + [block]
        return Raw({"type": "message", "content": content, "stop_reason": ending})

    def listing(number):
        return {"type": "tool_use", "id": f"t{number}", "name": "shell", "input": {"command": "ls"}}

    server.reply_with(
        turn("", listing(1), "tool_use"),
        turn("Again.", listing(2), "tool_use"),
        turn("Now I know.", {"type": "text", "text": "1"}, "end_turn"),
    )
    found = trajectories(server.config("anthropic/m", harness="loop", stream=False))
    assert [step.get("reasoning_content") for step in found["steps"][1:]] == [None, "Again.", "Now I know."]


def sizes_of_images(project, content):
    paths = [project.root / "out" / part["source"]["path"] for part in content if part["type"] == "image"]
    return [Image.open(io.BytesIO(path.read_bytes())).size for path in paths]


@pytest.mark.parametrize("model", MODELS)
def test_a_tasks_files_are_parts_of_its_message(project, server, trajectories, model):
    Image.new("RGB", (40, 30)).save(project.root / "sheet.png")
    project.write("notes.txt", "Mind the gap.")
    server.reply_with("1")
    message = trajectories(server.config(model), {"files": ["sheet.png", "notes.txt"]})["steps"][0]["message"]
    assert sizes_of_images(project, message) == [(40, 30)]
    assert "Mind the gap." in message[-2]["text"]
    assert message[-1] == {"type": "text", "text": "What is 0 + 1?"}


@pytest.mark.parametrize("model", MODELS[::2])
def test_an_image_that_a_tool_returned_is_in_its_result(project, server, trajectories, bubblewrap, model):
    Image.new("RGB", (40, 30)).save(project.root / "sheet.png")
    server.reply_with(Answer(calls=[Call("view_image", {"path": "sheet.png"})]), "1")
    step = trajectories(server.config(model, harness="loop"), {"files": ["sheet.png"]})["steps"][1]
    (result,) = step["observation"]["results"]
    assert result["source_call_id"] == step["tool_calls"][0]["tool_call_id"]
    assert sizes_of_images(project, result["content"]) == [(40, 30)]


def test_a_commands_settings_stay_out(trajectories, bubblewrap):
    found = trajectories({"harness": "command", "command": ["echo", "1"], "env": {"TOKEN": "private"}})
    assert [step["message"].strip() for step in found["steps"]] == ["What is 0 + 1?", "1"]
    assert "private" not in json.dumps(found)


def test_harbor_itself_accepts_the_trajectories(project, server, bubblewrap):
    real_harbor("")
    Image.new("RGB", (40, 30)).save(project.root / "sheet.png")
    calls = [Call("view_image", {"path": "sheet.png"}), Call("shell", "{garbled")]
    server.script = lambda request: (
        Answer("Looking.", calls=calls)
        if "tools" in request.body and "Looking" not in str(request.body)
        else "1"
    )
    project.configure(chat=server.config(effort="low"), loop=server.config(harness="loop"))
    history = [{"role": role, "content": "Hello"} for role in ("user", "assistant", "user")]
    project.write(
        "suite.yaml", [*sums(1, files=["sheet.png"]), {"id": "turns", "messages": history, "answer": 1}]
    )
    project.cli("run", "suite.yaml", "-c", "chat", "-c", "loop", "-c", "nothing")
    project.cli("export", "--format", "atif", "--out", "out")
    code = """
import sys
from harbor.utils.trajectory_validator import TrajectoryValidator
for path in sys.argv[1:]:
    print((validator := TrajectoryValidator()).validate(path) or validator.get_errors())
"""
    assert real_harbor(code, *(project.root / "out").glob("*.json")) == ["True"] * 6
