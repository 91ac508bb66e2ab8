title: Cycles, breached layers and stale callers
consults_model: true
