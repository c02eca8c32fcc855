# Example alerts for Prometheus. docs/server/operations.md says what to do about each.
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
      - alert: JoineryExpiredKeysNearLimit
        expr: joinery_paged_expired_bytes > 0.75 * joinery_paged_expired_max_bytes
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near --max-dormant, past which a renewal at an absent site can be lost."
      - alert: JoineryPagingFailing
        expr: joinery_paging_failing == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot page to its disk, so its memory is filling."
      - alert: JoineryDiskNearlyFull
        expr: >-
          joinery_disk_free_bytes < 64 * 2^20 + 2 * (joinery_memory_used_bytes + joinery_paged_tombstones_bytes + joinery_paged_expired_bytes)
          or predict_linear(joinery_disk_free_bytes[6h], 86400) < 0 and joinery_paged_tombstones + joinery_paged_expired_keys > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has little room for its next checkpoint, or will have none within a day."
      - alert: JoineryClockSkew
        expr: abs(joinery_peer_clock_skew_seconds) > 5 or joinery_future_writers > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The clocks of {{ $labels.instance }} and a peer disagree."
      - alert: JoineryMemoryNearlyFull
        # A cache is always full, so this counts only what cannot be evicted.
        expr: >-
          joinery_memory_max_bytes > 0 and (
            joinery_memory_unevictable_bytes > 0.85 * joinery_memory_max_bytes
            or joinery_memory_unevictable_bytes > 0.5 * joinery_memory_max_bytes
            and predict_linear(joinery_memory_unevictable_bytes[10m], 3600) > joinery_memory_max_bytes)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is nearing --max-memory, with little or nothing to evict."
      - alert: JoineryWritesRefused
        expr: increase(joinery_rejected_writes_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses writes. Its log says why."
      - alert: JoinerySlowDisk
        expr: rate(joinery_fsync_duration_seconds_sum[5m]) / rate(joinery_fsync_duration_seconds_count[5m]) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A sync on {{ $labels.instance }} takes more than 50 ms."
      - alert: JoineryHomeNotServed
        expr: joinery_home_served == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "At {{ $labels.instance }}, the keys of '{{ $labels.prefix }}' give TRYAGAIN. CRDT.HOME LIST says why."
      - alert: JoineryStandbyOutOfStep
        expr: joinery_home_standby_in_step == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "If {{ $labels.home }} fails now, nobody takes over '{{ $labels.prefix }}'. Bring its standby back, or name another."
      - alert: JoineryEtcdFailing
        expr: joinery_etcd_failing == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from etcd, so it can neither serve nor take over a home that has a standby."
      - alert: JoineryHomeWritesLost
        expr: joinery_home_lost_backups > 0
        labels: {severity: warning}
        annotations:
          summary: "A forced take-over has lost writes of {{ $labels.instance }}. They are in lost/ in its data folder."
      - alert: JoineryCertificateExpiring
        expr: joinery_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: "A certificate in --{{ $labels.file }} of {{ $labels.instance }} expires within two weeks. Replace it, and send SIGHUP."
      - alert: JoineryReloadFailing
        expr: joinery_reload_failing == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not use a file at its last SIGHUP, and would not start with it. Its log names the file."
      - alert: JoineryShardUnreachable
        expr: joinery_shards_unreachable > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} hears no member of some shard. Its log says which, and why."
      - alert: JoineryReshardStopped
        expr: joinery_shard_moving_slots > 0 and changes(joinery_shard_map_version[2m]) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A move of slots has stopped halfway, and they take no writes. Run joinery reshard again."
