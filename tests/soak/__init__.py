"""`make soak`: many reviews through one process of the service, with faults injected throughout."""
