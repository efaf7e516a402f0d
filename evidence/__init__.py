"""Sealed bundles, their offline analysis, comparisons and cross-checks."""
