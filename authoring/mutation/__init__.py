"""`mutate`: the faults that a suite would let pass, and the vectors that would catch them."""
