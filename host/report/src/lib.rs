//! What happened in a stored run.
