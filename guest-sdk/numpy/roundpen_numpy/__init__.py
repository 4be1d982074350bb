"""Readies numpy while an interpreter is built. Only the interpreters with numpy have this."""

from roundpen_numpy import indices, linalg, seeding
from roundpen_runtime import generator

indices.widen()
linalg.raise_errors()
generator.include(seeding.GlobalState())
