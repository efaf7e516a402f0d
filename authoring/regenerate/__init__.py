"""`vecrun regenerate`: replacing a suite with its generator's output."""
