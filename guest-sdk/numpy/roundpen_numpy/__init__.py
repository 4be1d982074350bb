"""Readies numpy while an interpreter is built. Only the interpreters with numpy have this."""

from roundpen_numpy import indices, seeding
from roundpen_runtime import generator

indices.widen()
generator.include(seeding.GlobalState())
