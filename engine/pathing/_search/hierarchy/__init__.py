"""The separator tree of `prepare(hierarchy=True)`: its shape, its weights, and when to use it."""
