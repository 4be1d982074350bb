"""Has Harbor run our agent. Started by checks/harbor. Its model is scripted."""

import http.server
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from harbor.models.trajectories import Trajectory
from running import named, run_check

EXAMPLE = Path("examples/tasks/fix-shadowed-import")
SKILLED = Path("examples/verifier-tasks/tidy-contacts")
SOLUTION = "solution/solve.sh"
BARE = Path("bench/ten-commands")
KEY = "not-a-real-key-5f3a"
SLEEP = "sleep 87654"
# One reply for each request that has as many results. A null reply never comes.
MODEL = """
import json, sys, time
replies = json.load(open(sys.argv[1]))[sys.stdin.read().splitlines().count("<tool_result>"):]
if replies[:1] == [None]:
    time.sleep(600)
print(f"<tool_call>{json.dumps(replies[0])}</tool_call>" if replies else "Done.")
"""


def call(name: str, **arguments: object) -> dict[str, object]:
    return {"name": name, "arguments": arguments}


def execute(command: str, **more: object) -> dict[str, object]:
    return call("execute", command=command, **more)


def bare_task(folder: Path, test: str, settings: str = "") -> Path:
    """A task that is passed if the shell's `test` holds."""
    task = shutil.copytree(BARE, folder / "task")
    (task / "task.toml").write_text((BARE / "task.toml").read_text() + settings)
    verdict = f"if {test}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt"
    (task / "tests/test.sh").write_text(f"#!/bin/bash\n{verdict}\n")
    return task


def scripted(folder: Path, calls: list[Any]) -> str:
    (folder / "model.py").write_text(MODEL)
    (folder / "calls.json").write_text(json.dumps(calls))
    return "cmd:" + shlex.join([sys.executable, f"{folder}/model.py", f"{folder}/calls.json"])


def run_harbor(folder: Path, command: list[str]) -> Path:
    """The result.json of its one trial."""
    flags = ["-e", "podman", "--no-delete", "--quiet", "--yes", "--jobs-dir", f"{folder}/jobs"]
    subprocess.check_output([*command, *flags], env={**os.environ, "OPENAI_API_KEY": KEY})
    [file] = folder.glob("jobs/*/*/result.json")
    return file


class Trial:
    def __init__(
        self, folder: Path, task: Path, calls: list[Any], *flags: str, model: str = ""
    ) -> None:
        command = ["harbor", "run", "-p", str(task), "-a", "roundpen.harbor:Agent"]
        file = run_harbor(folder, [*command, "-m", model or scripted(folder, calls), *flags])
        self.result = json.loads(file.read_text())
        self.error = (self.result["exception_info"] or {}).get("exception_type")
        self.rewards = (self.result["verifier_result"] or {}).get("rewards")
        assert (file.parent / "agent/trajectory.json").exists(), self.result
        self.atif = Trajectory.model_validate_json(
            (file.parent / "agent/trajectory.json").read_text()
        )
        observations = [step.observation for step in self.atif.steps if step.observation]
        self.outputs: list[str] = [it.content for each in observations for it in each.results]

    def assert_passed(self, error: str | None = None) -> None:
        assert (self.rewards, self.error) == ({"reward": 1}, error), (self.result, self.outputs)
        counted, totals = self.result["agent_result"], self.atif.final_metrics
        assert counted["n_input_tokens"] == totals.total_prompt_tokens > 0, counted
        assert counted["n_output_tokens"] == totals.total_completion_tokens > 0, counted


def an_example_task_is_passed_under_a_harness(folder: Path) -> None:
    task = shutil.copytree(EXAMPLE, folder / "task")
    # Harbor's own way to take the network away needs an image from a registry.
    settings = (task / "task.toml").read_text().replace('network_mode = "no-network"', "")
    (task / "task.toml").write_text(settings)
    shutil.copy(BARE / "environment/docker-compose.yaml", task / "environment")
    calls = [
        execute("mv calendar.py closures.py"),
        call(
            "edit_file",
            file_path="holidays.py",
            old_string="from calendar ",
            new_string="from closures ",
        ),
    ]
    trial = Trial(
        folder, task, calls, "--ak", "harness=examples/agents/careful.py", "--ak", "prices=1,2"
    )
    trial.assert_passed()
    assert trial.atif.agent.extra["harness_sha256"] and trial.result["agent_result"]["cost_usd"] > 0
    assert trial.result["agent_result"]["metadata"]["end"] == {"kind": "done"}, trial.result


def tools_work_as_the_tasks_user_and_see_no_key(folder: Path) -> None:
    text = "é 'quoted' $HOME\r\n" * 8_000
    calls = [
        call("write_file", file_path="big file", content=text),
        execute("wc -c <'big file'; id -un; env"),
        execute(f"seq 100000; {SLEEP}1 & exit 3"),
        execute(f"echo so far; {SLEEP}2", timeout=1),
        execute(r"cat /proc/[0-9]*/cmdline | tr '\0' ' '; printf '\377'"),
    ]
    task = bare_task(folder, "[ -s '/tmp/big file' ]", '[agent]\nuser = "nobody"\n')
    trial = Trial(folder, task, calls, "--ak", "context=1000000")
    trial.assert_passed()
    assert len(trial.outputs) == len(calls), (trial.result, trial.outputs)
    _, shown, long, late, processes = trial.outputs
    assert shown.startswith(f"{len(text.encode())}\nnobody\n") and KEY not in shown, shown
    assert "status 3\n1\n2\n" in long and long.endswith("\n100000\n"), long
    assert f"[{588_895 - (16 << 10)} bytes left out]" in long, long
    assert "was killed" in late and "so far" in late, late
    assert f"{SLEEP}1" in processes and f"{SLEEP}2" not in processes, processes
    assert processes.endswith("\ufffd"), processes


def a_harness_runs_its_own_commands_if_it_is_allowed_to(folder: Path) -> None:
    calls = [execute("yes same | head -n 3 >log"), call("tally", path="log")]
    flags = ["--ak", "harness=examples/agents/equipped.py", "--ak", "allow_harness_commands=true"]
    trial = Trial(folder, bare_task(folder, "true"), calls, *flags)
    trial.assert_passed()
    assert trial.outputs[0].startswith("/") and trial.outputs[-1] == "3 same\n", trial.outputs
    calls_made = [it for step in trial.atif.steps for it in step.tool_calls or []]
    assert calls_made[-1].extra == {"command": "tail -n 2000 -- log"}, calls_made


def harbors_timeout_kills_the_command_and_keeps_the_trajectory(folder: Path) -> None:
    at_rest = "[ -s /tmp/pid ] && ! grep -q sleep /proc/$(cat /tmp/pid)/cmdline"
    calls = [execute(f"echo $$ >pid; exec {SLEEP}3")]
    trial = Trial(folder, bare_task(folder, at_rest, "[agent]\ntimeout_sec = 15\n"), calls)
    trial.assert_passed("AgentTimeoutError")
    assert trial.atif.steps[-1].tool_calls, trial.atif


def harbors_timeout_ends_a_wait_for_the_model(folder: Path) -> None:
    task = bare_task(folder, "true", "[agent]\ntimeout_sec = 15\n")
    trial = Trial(folder, task, [execute("echo first"), None])
    trial.assert_passed("AgentTimeoutError")
    assert trial.outputs == ["first\n"], trial.outputs


def a_looping_harness_is_the_trials_error(folder: Path) -> None:
    (folder / "loop.py").write_text("def before_model_call(state):\n    while True: pass\n")
    trial = Trial(folder, bare_task(folder, "true"), [], "--ak", f"harness={folder}/loop.py")
    assert trial.error == "OutOfFuel", trial.result


def a_spent_budget_leaves_no_valid_reward(folder: Path) -> None:
    trial = Trial(folder, bare_task(folder, "true"), [execute("true")], "--ak", "max_calls=1")
    assert trial.error == "ApiError" and not trial.result["reward_valid"], trial.result
    assert trial.outputs == ["(no output)"], trial.outputs


def a_provider_gets_harbors_flags_and_the_exported_key(folder: Path) -> None:
    requests = []

    class Provider(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.headers["Authorization"], body["model"], body["temperature"]))
            choice = {"message": {"role": "assistant", "content": "Done."}, "finish_reason": "stop"}
            usage = {"prompt_tokens": 11, "completion_tokens": 7}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--ak", f"server=http://127.0.0.1:{server.server_port}/v1"]
        flags += ["--ak", 'model_options={"temperature": 0.5}']
        trial = Trial(folder, bare_task(folder, "true"), [], *flags, model="openai/org/name")
        server.shutdown()
    trial.assert_passed()
    assert requests == [(f"Bearer {KEY}", "org/name", 0.5)], requests
    assert trial.result["agent_result"]["n_input_tokens"] == 11, trial.result


def a_tasks_skills_are_offered(folder: Path) -> None:
    calls = [execute("cat /opt/skills/*/SKILL.md"), execute((SKILLED / SOLUTION).read_text())]
    trial = Trial(folder, SKILLED, calls)
    assert trial.error is None and trial.rewards and trial.rewards["reward"] == 1, trial.result
    listed = "- house-style (`/opt/skills/house-style/SKILL.md`): How lists"
    assert listed in trial.atif.steps[1].message and "lower case" in trial.outputs[0], trial.atif


def the_command_in_a_refusal_runs_steps_services_and_mcp_servers(folder: Path) -> None:
    server = "[[environment.mcp_servers]]\nname = 'notes'\ntransport = 'stdio'\ncommand = 'notes'\n"
    steps = "[[steps]]\nname = 'one'\n[[steps]]\nname = 'two'\n"
    task = bare_task(folder, "[ -e /tmp/done ]", server + steps)
    for step in ["one", "two"]:
        (task / "steps" / step).mkdir(parents=True)
        shutil.copy(task / "instruction.md", task / "steps" / step)
    (task / "instruction.md").unlink()
    compose = task / "environment/docker-compose.yaml"
    image = "docker.io/library/debian:bookworm-slim"
    other = (
        f"{{image: {image}, command: sleep infinity, network_mode: none, stop_grace_period: 0s}}"
    )
    compose.write_text(f"{compose.read_text()}  other: {other}\n")

    model = scripted(folder, [execute("touch /tmp/done")])
    ours = [sys.executable, "-m", "roundpen", "agent", f"--tasks={task}", f"--model={model}"]
    refusal = subprocess.run(ours, capture_output=True, text=True).stderr
    assert "MCP servers and several steps and several services" in refusal, refusal
    [line] = [line for line in refusal.splitlines() if "harbor run" in line]
    file = run_harbor(folder, shlex.split(line))
    result = json.loads(file.read_text())
    assert result["verifier_result"] == {"rewards": {"reward": 1}}, result
    told = [it.read_text() for it in file.parent.glob("steps/*/agent/trajectory.json")]
    assert len(told) == 2 and all("- notes (stdio): `notes`" in it for it in told), told


def a_key_for_the_tasks_commands_is_refused(folder: Path) -> None:
    from roundpen.harbor import Agent

    try:
        Agent(folder, "openai/gpt-5", extra_env={"OPENAI_API_KEY": KEY})
    except ValueError as error:
        assert "export it" in str(error) and KEY not in str(error), error
    else:
        raise AssertionError("the key was let through")


CHECKS = [
    an_example_task_is_passed_under_a_harness,
    tools_work_as_the_tasks_user_and_see_no_key,
    a_harness_runs_its_own_commands_if_it_is_allowed_to,
    harbors_timeout_kills_the_command_and_keeps_the_trajectory,
    harbors_timeout_ends_a_wait_for_the_model,
    a_looping_harness_is_the_trials_error,
    a_spent_budget_leaves_no_valid_reward,
    a_provider_gets_harbors_flags_and_the_exported_key,
    a_tasks_skills_are_offered,
    the_command_in_a_refusal_runs_steps_services_and_mcp_servers,
    a_key_for_the_tasks_commands_is_refused,
]

for check in named(CHECKS, sys.argv[1:]):
    run_check(check, prefix="tmp")
