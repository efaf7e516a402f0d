"""For those who publish vectors: regenerating, diffing, recording and checking them."""
