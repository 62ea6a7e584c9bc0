"""Crowds. `crowd` is the public class; the other modules each keep one part of its state."""

from .crowd import Crowd

__all__ = ["Crowd"]
