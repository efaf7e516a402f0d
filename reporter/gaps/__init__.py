"""Known gaps: their file, what they excuse, and how they change."""
