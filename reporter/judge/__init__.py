"""Deciding the status of one vector."""
