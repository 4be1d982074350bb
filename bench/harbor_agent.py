"""Harbor's side of bench/trial: an agent that runs the ten commands, with no model at all."""

import json
from pathlib import Path

from harbor.agents.base import BaseAgent
from harbor.environments.base import BaseEnvironment

CALLS = Path(__file__).with_name("ten-commands") / "calls.jsonl"


class Scripted(BaseAgent):  # type: ignore[misc]
    @staticmethod
    def name() -> str:
        return "scripted"

    def version(self) -> str:
        return "1"

    async def setup(self, environment: BaseEnvironment) -> None:
        pass

    async def run(self, instruction: str, environment: BaseEnvironment, context: object) -> None:
        for line in CALLS.read_text().splitlines():
            await environment.exec(json.loads(line)["command"])
