"""The router: from a query and its options to the searches that answer it."""
