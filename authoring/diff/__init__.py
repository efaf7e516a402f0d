"""`vecrun diff`: what a change to vectors means."""
