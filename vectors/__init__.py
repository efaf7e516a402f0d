"""What a vector is, and how files become vectors."""
