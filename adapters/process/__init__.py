"""Starting, reading and stopping any child process."""
