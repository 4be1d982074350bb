"""The peer of `roundpen serve`: the same route, with the Python policy and no sandbox."""

from fastapi import FastAPI
from pydantic import BaseModel
from tic_tac_toe import propose_action

app = FastAPI()


class Question(BaseModel):  # type: ignore[misc]
    board: str
    seed: int = 0


class Answer(BaseModel):  # type: ignore[misc]
    action: str


# Async, so that it runs on the event loop: a plain function would pay for a pool of threads.
@app.post("/v1/policy")  # type: ignore[untyped-decorator]
async def policy(question: Question) -> Answer:
    return Answer(action=propose_action(question.board))
