title: Copied and dead code, unused imports and dependencies
consults_model: true
indexes_target: true
