"""Corrects TextArena's faults, so that a harness neither suffers nor profits from them.

`table` lists the corrections. Each replaces one method of a game or of its state with a function
that takes the object, the method as it was, and then the method's own arguments.
"""
