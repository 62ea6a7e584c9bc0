"""Paths, batches, queues, ranges, flow fields and traces."""
