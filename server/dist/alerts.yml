# Example alerts for Prometheus. Fit the thresholds to how busy your repositories are.
groups:
  - name: bulkhead
    rules:
      - alert: BulkheadQueueIsOld
        expr: max by (pool) (bulkhead_queue_age_seconds) > 600
        for: 5m
        annotations:
          summary: "Steps have waited over ten minutes for the {{ $labels.pool }} pool."
      - alert: BulkheadWebhooksAreSilent
        # Three days, so that a weekend is quiet.
        expr: time() - max by (forge) (bulkhead_last_webhook_timestamp_seconds) > 3 * 86400
        for: 1h
        annotations:
          summary: "No webhook from {{ $labels.forge }} for three days. Is its hook disabled?"
      - alert: BulkheadStepsHaveFailed
        expr: max(bulkhead_steps{state="failed"}) > 0
        for: 15m
        annotations:
          summary: "Some reviews have run out of attempts, and wait to be retried."
      - alert: BulkheadCannotBeScraped
        # A read-only token is checked in the database, so this is also how its loss shows.
        expr: up{job="bulkhead"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} is down, has lost its database or refuses the token."
      - alert: BulkheadDatabaseIsDown
        expr: bulkhead_database_up == 0
        for: 2m
        annotations:
          summary: "The database does not answer, so webhooks are refused."
      - alert: BulkheadDiskIsNearlyFull
        # The cache gives way before this, so something else has taken the room.
        expr: bulkhead_disk_free_bytes < 512 * 1024 * 1024
        for: 5m
        annotations:
          summary: "The disk of {{ $labels.folder }} on {{ $labels.instance }} is nearly full."
      - alert: BulkheadIsRateLimited
        expr: sum by (forge) (increase(bulkhead_forge_rate_limited_total[30m])) > 5
        annotations:
          summary: "{{ $labels.forge }} keeps limiting Bulkhead's requests."
