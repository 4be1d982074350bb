"""Hosts unmodified TextArena games as Roundpen games.

Start at `catalog`. In a component, `preload` must run before `catalog` is imported.
"""
