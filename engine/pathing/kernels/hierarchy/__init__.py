"""The separator tree: an exact hierarchy for any costs. docs/architecture.md explains it."""
