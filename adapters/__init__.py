"""Starting, talking to and stopping an implementation, and what it answered."""
