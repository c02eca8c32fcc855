# Example alerts for Prometheus. docs/operations.md says what to do about each.
groups:
  - name: joinery
    rules:
      - alert: JoineryHalted
        expr: joinery_halted == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has stopped replicating, and has to rejoin."
      - alert: JoineryDiskFailing
        expr: joinery_disk_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes: its disk is full or failing."
      - alert: JoineryPeerDown
        expr: joinery_peer_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not hear {{ $labels.peer }}."
      - alert: JoineryPeerBehind
        expr: joinery_peer_lag_seconds > 60 and joinery_peer_up == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.peer }} is more than a minute behind {{ $labels.instance }}."
      - alert: JoineryTombstonesHeld
        expr: joinery_peer_holds_up_forgetting == 1 and on (instance) joinery_tombstones > 1e6
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.peer }} holds up a million tombstones. Bring it back, or retire it."
      - alert: JoineryClockSkew
        expr: abs(joinery_peer_clock_skew_seconds) > 5 or joinery_future_writers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The clocks of {{ $labels.instance }} and a peer disagree."
      - alert: JoineryMemoryNearlyFull
        expr: joinery_memory_used_bytes > 0.9 * joinery_memory_max_bytes and joinery_memory_max_bytes > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near --max-memory, past which it refuses writes."
      - alert: JoinerySlowDisk
        expr: rate(joinery_fsync_duration_seconds_sum[5m]) / rate(joinery_fsync_duration_seconds_count[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A sync on {{ $labels.instance }} takes more than 50 ms."
