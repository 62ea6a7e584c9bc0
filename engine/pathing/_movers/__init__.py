"""Units that move over a map and avoid each other."""
