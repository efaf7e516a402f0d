"""The search that `explore` and `mutate` share: varying inputs, asking, and shrinking."""
