import pytest

import ownbench
from tests.support.project import add_up, sums


@pytest.fixture(autouse=True)
def _a_suite(project, server):
    server.script = add_up
    project.write("evals/tasks/sums.yaml", sums(2))
    project.configure(a=server.config(), defaults={"attempts": 1})


def sweep(*factors):
    return ["run", *(word for factor in factors for word in ("--sweep", factor))]


def test_every_combination_runs_five_times_and_a_baseline_is_not_varied(project, server):
    standings = project.standings(
        *sweep("effort=low,high", "temperature=unset,0"), "-c", "a", "-c", "nothing"
    )
    assert list(standings) == [
        "a:effort=low,temperature=unset",
        "a:effort=low,temperature=0",
        "a:effort=high,temperature=unset",
        "a:effort=high,temperature=0",
        "nothing",
    ]
    sent = [(each.body["reasoning_effort"], each.body.get("temperature")) for each in server.requests]
    assert {each: sent.count(each) for each in sent} == dict.fromkeys(
        [("low", None), ("low", 0), ("high", None), ("high", 0)], 10
    )


def test_a_variant_reuses_the_trials_of_the_same_setup(project, server):
    project.cli("run", "--attempts", 2)
    estimate = project.json(*sweep("temperature=unset,1"), "--limit", 1, "--dry-run")
    assert [(each["trials"], each["reused"]) for each in estimate["configs"]] == [(3, 2), (5, 0)]
    assert len(server.requests) == 4

    project.cli(*sweep("temperature=unset,1"), "--limit", 1)
    assert len(server.requests) == 4 + 8


def test_a_route_is_a_host_a_quantization_or_a_mapping(project, server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "dummy")
    project.configure(a=server.config("openrouter/qwen/qwen3-32b", concurrency=1))
    levels = "route=together,bf16,{order: [x, y], min_quantization: any}"
    standings = project.standings(*sweep(levels), "--attempts", 1, "--limit", 1)

    assert list(standings)[::2] == ["a:route=together", "a:route={order: [x, y], min_quantization: any}"]
    host, quantization, ordered = (each.body["provider"] for each in server.requests)
    assert (host["only"], ordered["order"]) == (["together"], ["x", "y"])
    assert "fp8" not in quantization["quantizations"]
    manifest = project.json("show", "last")
    assert manifest["sweep"]["variants"][0] == {
        "name": "a:route=together",
        "base": "a",
        "levels": ["together"],
    }
    assert manifest["entrants"][0]["config"]["route"]["only"] == ["together"]


def test_text_with_commas_is_quoted_and_long_texts_get_names_of_their_own(project, server):
    long = "Think, and then answer. " * 5
    standings = project.standings(*sweep(f'system="{long}A","{long}B"'), "--attempts", 1)
    assert [name[:20] for name in standings] == ["a:system=(1) Think, ", "a:system=(2) Think, "]
    assert {each.body["messages"][0]["content"] for each in server.requests} == {f"{long}A", f"{long}B"}


@pytest.mark.parametrize("chosen", [[], ["-m", "openai-compatible/other"]])
def test_models_are_swept_with_no_configuration(project, server, chosen):
    project.configure()
    models = "model=openai-compatible/x:8b,openai-compatible/y"
    standings = project.standings(*sweep(models), *chosen, "--set", f"base_url={server.url}")
    assert list(standings) == ["model=openai-compatible/x:8b", "model=openai-compatible/y"]
    assert {each.model for each in server.requests} == {"x:8b", "y"}


def test_a_harness_that_cannot_run_is_refused_before_another_is_paid_for(project, server):
    assert "--sweep harness=command" in project.refusal(*sweep("harness=chat,command"))
    assert not server.requests
    estimate = project.json(*sweep("harness=chat,loop"), "--dry-run")
    assert [each["name"] for each in estimate["configs"]] == ["a:harness=chat", "a:harness=loop"]


def test_configurations_that_differ_only_in_the_factor_count_once(project, server):
    project.configure(a=server.config(temperature=0), b=server.config(temperature=1))
    estimate = project.json(*sweep("temperature=0,1"), "--dry-run")
    assert len(estimate["configs"]) == 2
    assert estimate["notes"] == [
        "b is left out, since under this sweep it is the same setup as a.",
        "A sweep names no winner on fewer than 10 tasks.",
    ]


def test_a_function_is_swept_from_python(project):
    def echo(prompt):
        return prompt

    levels = {"template": ["{prompt}", "{prompt} 1"]}
    report = ownbench.run([{"prompt": "Say it.", "answer": 1}], echo, sweep=levels, progress=False)
    assert [each.score for each in report.configs] == [1, 0]
    with pytest.raises(ownbench.InputError, match="function harness would do the same"):
        ownbench.run(sums(1), echo, sweep={"temperature": [0, 1]})


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (sweep("efort=low,high"), 'Did you mean "effort"?'),
        (sweep("effort=low,hihg"), '--sweep effort=hihg: unknown effort "hihg"'),
        (sweep("effort=low"), "two levels or more"),
        (sweep("effort="), "two levels or more"),
        (sweep("effort=low,low"), 'the level "low" twice'),
        (sweep("route={only: [a,b"), "cannot be read"),
        (sweep("route=a,b"), "route is only for openrouter"),
        (sweep("temperature=0,0.0"), "they are one setup"),
        (sweep("concurrency=1,2"), "they are one setup"),
        (sweep("harness=chat,nothing"), "is a baseline"),
        (sweep("model=openai-compatible/x,y"), "as PROVIDER/MODEL"),
        (sweep(f"max_tokens={','.join(map(str, range(1, 300)))}"), "299 combinations"),
        ([*sweep("effort=low,high"), "--set", "effort=low"], "both swept and set"),
        ([*sweep("effort=low,high"), "-c", "nothing"], "no settings to vary"),
        ([*sweep("temperature=0,1"), "--set", "extra_body={temperature: 1}"], "override it"),
        ([*sweep("tokens_per_point=10,20"), "--set", "max_tokens=5"], "override it"),
        ([*sweep("effort=low,high"), "--budget", 1], "price"),
    ],
)
def test_a_sweep_that_cannot_tell_anything_is_refused_before_any_request(project, server, arguments, said):
    assert said in project.refusal(*arguments)
    assert not server.requests


def test_a_key_given_twice_is_refused(project):
    assert "each key once" in project.cli(*sweep("effort=low,high", "effort=max,none"), status=2).stderr


def test_a_command_with_no_model_has_no_temperature(project):
    project.configure(mine={"harness": "command", "command": ["cat"]})
    assert "it ignores temperature" in project.refusal(*sweep("temperature=0,1"))


def test_an_api_key_in_a_level_is_not_repeated(project):
    key = "sk-" + "A1" * 20
    assert key not in project.refusal(*sweep(f"extra_body={{user: {key}}},unset"))


def test_an_effort_that_the_model_may_ignore_is_said_so_before_and_after(project):
    run = [*sweep("effort=low,high"), "--attempts", 1]
    for command in ([*run, "--dry-run"], run, ["report"]):
        assert project.cli(*command).stdout.count("is not known to take every effort") == 1
