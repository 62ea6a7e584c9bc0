"""Discs that follow routes at any angle, and keep out of walls and of each other."""
