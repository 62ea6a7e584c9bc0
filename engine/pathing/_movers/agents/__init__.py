"""Discs that move at any angle."""

from .agents import Agents

__all__ = ["Agents"]
