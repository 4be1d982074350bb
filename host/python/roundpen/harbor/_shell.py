"""Runs the agent's commands through Harbor's `exec`."""

import asyncio
import base64
import concurrent.futures
import contextvars
import re
import secrets
import shlex
import tempfile
from pathlib import Path
from typing import TypeAlias

from harbor.environments.base import BaseEnvironment

from ..errors import HostError

Ending: TypeAlias = tuple[int, bool, bytes, int]
"""The status, whether time ran out, the ends of the output, and its whole size."""

_SCRIPT = Path(__file__).with_name("command.sh").read_text()
_ANSWER = re.compile(r"roundpen<(\d+) ([01]) +(\d+)\s([A-Za-z0-9+/=\s]*)>")
# Linux allows an argument 128 KiB, and some back ends encode it once more.
_MAX_INLINE = 32 << 10
# What a back end may take on top of a command's own time.
_SLACK_SECONDS = 60
_KILLED = 128


class Shell:
    """Made on Harbor's event loop, and called from the agent's thread."""

    def __init__(self, environment: BaseEnvironment) -> None:
        self._environment = environment
        self._loop = asyncio.get_running_loop()
        # Harbor keeps the agent's user and variables in context variables.
        self._context = contextvars.copy_context()
        self._closed: concurrent.futures.Future[Ending] = concurrent.futures.Future()
        self._running: tuple[asyncio.Task[Ending], str] | None = None

    def execute(self, command: str, stdin: bytes, seconds: float, limit: int) -> Ending:
        work = self._execute(command.encode(), stdin, seconds, limit)
        ending = self._context.run(asyncio.run_coroutine_threadsafe, work, self._loop)
        either = concurrent.futures.as_completed([ending, self._closed])
        return next(either).result()

    async def close(self) -> None:
        """Kills the command that is running, and refuses further ones."""
        self._closed.set_exception(HostError("cancelled"))
        if self._running is not None:
            task, folder = self._running
            # The mark also stops a command that has yet to start.
            stop = f"mkdir -p {folder}; : >{folder}/stop; kill -9 -- -$(cat {folder}/pid)"
            try:
                await self._environment.exec(stop, timeout_sec=_SLACK_SECONDS)
            finally:
                task.cancel()

    async def _execute(self, command: bytes, stdin: bytes, seconds: float, limit: int) -> Ending:
        if self._closed.done():
            raise HostError("cancelled")
        folder = f"/tmp/.roundpen-{secrets.token_hex(8)}"
        task = asyncio.create_task(self._run(folder, command, stdin, seconds, limit))
        self._running = task, folder
        try:
            return await task
        finally:
            self._running = None

    async def _run(
        self, folder: str, command: bytes, stdin: bytes, seconds: float, limit: int
    ) -> Ending:
        texts = [await self._send(folder, *it) for it in [("command", command), ("input", stdin)]]
        words = shlex.join([folder, f"{seconds:.3f}", str(limit), *texts])
        result = await self._environment.exec(
            f"set -- {words}\n{_SCRIPT}", timeout_sec=int(seconds) + _SLACK_SECONDS
        )
        if answer := _ANSWER.search(result.stdout or ""):
            return int(answer[1]), answer[2] == "1", base64.b64decode(answer[4]), int(answer[3])
        if result.return_code > _KILLED:
            # The command killed the script around it, as `pkill bash` does.
            return result.return_code, False, b"", 0
        said = f"{result.stdout or ''}{result.stderr or ''}"[-2000:]
        raise HostError(f"the task cannot run commands (status {result.return_code}): {said!r}")

    async def _send(self, folder: str, name: str, content: bytes) -> str:
        """The content as base64, or `-` once it lies in the folder."""
        if len(content) <= _MAX_INLINE:
            return base64.b64encode(content).decode()
        await self._environment.exec(f"mkdir -p {folder}", timeout_sec=_SLACK_SECONDS)
        with tempfile.TemporaryDirectory() as here:
            file = Path(here, name)
            file.write_bytes(content)
            file.chmod(0o644)
            await self._environment.upload_file(file, f"{folder}/{name}")
        return "-"
