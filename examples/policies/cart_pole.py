"""Balances gymnasium:CartPole-v1, by pushing the cart the way that the pole is falling."""

import json


def policy(board: str) -> str:
    position, speed, angle, spin = json.loads(board)["observation"]
    return "1" if 0.1 * position + 0.5 * speed + 10 * angle + 2 * spin > 0 else "0"
