"""`vecrun lint`: the checks of a suite that need no implementation."""
