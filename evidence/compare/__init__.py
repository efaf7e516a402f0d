"""`vecrun compare`: two sealed runs, side by side."""
