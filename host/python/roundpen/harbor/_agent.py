"""The agent's loop, harness and model stay on this machine. Only commands go to the task."""

import asyncio
import json
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from harbor.agents.base import BaseAgent
from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import ApiError
from harbor.agents.options import AgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from pydantic import create_model

from .. import _cancel, _native
from .._request import Request
from ..errors import ModelError
from ..options import TerminalOptions
from ._shell import Shell

# Harbor keeps `base_url` for the connections that it manages itself.
_NAMES = ["server" if it == "base_url" else it for it in TerminalOptions.__annotations__]
_FIELDS: dict[str, Any] = dict.fromkeys(_NAMES, (Any, None))


class Agent(BaseAgent):  # type: ignore[misc]
    """Takes `TerminalOptions` as Harbor's agent kwargs, with `server` for `base_url`."""

    capabilities = AgentCapabilities(
        atif=True, reasoning_effort=True, skills=True, mcp_servers=True
    )
    options_model = create_model("Options", __base__=AgentOptions, **_FIELDS)

    def __init__(self, logs_dir: Path, model_name: str | None = None, **kwargs: Any) -> None:
        if not model_name:
            raise ValueError("Roundpen's agent needs a model, such as -m gemini/gemini-3.8-flash")
        super().__init__(logs_dir, model_name, **kwargs)
        for name in self.extra_env:
            if name.endswith("API_KEY"):
                raise ValueError(
                    f"--ae would show {name} to the task's commands; export it instead"
                )
        options = {name: getattr(self.options, name) for name in _FIELDS}
        options["base_url"] = options.pop("server")
        if effort := self.options.reasoning_effort:
            options["model_options"] = {
                "reasoning_effort": effort,
                **(options["model_options"] or {}),
            }
        self._has_prices = options["prices"] is not None
        self._model = re.sub(r"^(\w+)/", r"\1:", model_name)
        self._request = Request(TerminalOptions, options)

    @staticmethod
    def name() -> str:
        return "roundpen"

    def version(self) -> str:
        return _native.VERSION

    async def setup(self, environment: BaseEnvironment) -> None:
        """Nothing is installed in the task."""

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        shell, switch = Shell(environment), threading.Event()
        key = self.session_id or "harbor"

        def record(text: str) -> None:
            self._record(json.loads(text), context)

        def solve() -> None:
            _native.solve(
                self._request,
                self._model,
                key,
                instruction,
                shell.execute,
                record,
                self._briefing(),
            )

        # The loop's own pool would hold back trials beyond its size, while their time runs.
        thread = ThreadPoolExecutor(1)
        work = asyncio.wrap_future(thread.submit(_cancel.under, switch, solve))
        thread.shutdown(wait=False)
        try:
            await asyncio.shield(work)
        except ModelError as error:
            # Harbor would count the reward after an exception that it does not know.
            raise ApiError(str(error)) from error
        finally:
            # After a timeout Harbor goes on to the tests, which must find the agent at rest.
            switch.set()
            await asyncio.gather(shell.close(), work, return_exceptions=True)

    def _briefing(self) -> str:
        servers = [
            {
                "name": it.name,
                "transport": it.transport,
                "address": shlex.join([it.command, *it.args])
                if it.transport == "stdio"
                else it.url,
            }
            for it in self.mcp_servers
        ]
        return json.dumps({"skills_dir": self.skills_dir, "mcp_servers": servers})

    def _record(self, done: dict[str, Any], context: AgentContext) -> None:
        usage = done["usage"]
        context.n_input_tokens = usage["input_tokens"]
        context.n_cache_tokens = usage["cached_tokens"]
        context.n_output_tokens = usage["output_tokens"]
        context.cost_usd = usage["cost"] if self._has_prices else None
        context.metadata = {"end": done["end"], "usage": usage}
        # The task can write to this folder too.
        atif = json.dumps(done["trajectory"], indent=2)
        _native.replace_file(self.logs_dir / "trajectory.json", atif.encode())
