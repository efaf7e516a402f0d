"""`vecrun export`: a suite as one plain file, for implementers who do not use vecrun."""
