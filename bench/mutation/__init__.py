"""The mutation benchmark of the probes. docs/mutants.md has the method."""
