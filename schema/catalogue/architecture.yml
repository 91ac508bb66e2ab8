title: Cycles, breached layers and stale callers
