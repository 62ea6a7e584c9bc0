"""Graphs: their edges, heuristic and regions."""
