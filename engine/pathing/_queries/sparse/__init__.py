"""The queries on maps in three dimensions, whose places are keys."""
