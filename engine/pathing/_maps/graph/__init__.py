"""Waypoint and road graphs."""
