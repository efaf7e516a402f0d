"""How a record of someone else's file becomes a vector."""
