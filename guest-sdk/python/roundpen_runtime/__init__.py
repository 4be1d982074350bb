"""The trusted code inside the two interpreter components."""
