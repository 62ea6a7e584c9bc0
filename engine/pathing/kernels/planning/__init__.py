"""Finding routes across a grid for many movers, within a budget. Crowds and agents are its clients."""
