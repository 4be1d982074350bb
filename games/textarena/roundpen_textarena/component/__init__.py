"""What TextArena needs in order to run without its dependencies or a file system."""
