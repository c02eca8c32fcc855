# For `promtool test rules`. Each series has a value for each minute.
rule_files: [../../deploy/alerts.yml]
tests:
  - name: memory that will be full at 100m
    interval: 1m
    input_series:
      - {series: 'joinery_memory_max_bytes{instance="a"}', values: 1000x100}
      - {series: 'joinery_memory_unevictable_bytes{instance="a"}', values: 0+10x100}
      - {series: 'joinery_rejected_writes_total{instance="a"}', values: 0x99 5}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="JoineryMemoryNearlyFull"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 100m
        exp_samples:
          - {labels: '{alertname="JoineryMemoryNearlyFull"}', value: 1}
          - {labels: '{alertname="JoineryWritesRefused"}', value: 1}
  - name: an outage that will fill the disk in 30 hours
    interval: 1m
    input_series:
      - {series: 'joinery_disk_free_bytes{instance="a"}', values: 180000000000-100000000x600}
      - {series: 'joinery_memory_used_bytes{instance="a"}', values: 1000x600}
      - {series: 'joinery_paged_tombstones{instance="a"}', values: 1+1x600}
      - {series: 'joinery_paged_tombstones_bytes{instance="a"}', values: 1000x600}
      - {series: 'joinery_paged_expired_keys{instance="a"}', values: 0+1x600}
      - {series: 'joinery_paged_expired_bytes{instance="a"}', values: 0+1x600}
      - {series: 'joinery_paged_expired_max_bytes{instance="a"}', values: 600x600}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7h
        exp_samples:
          - {labels: '{alertname="JoineryDiskNearlyFull"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8h
        exp_samples:
          - {labels: '{alertname="JoineryDiskNearlyFull"}', value: 1}
          - {labels: '{alertname="JoineryExpiredKeysNearLimit"}', value: 1}
  - name: a failover alerts nobody, and then the old home stays away and etcd is lost
    interval: 10s
    input_series:
      - {series: 'joinery_home_served{instance="b",prefix="h:"}', values: 1x5 0 1x53 0x10}
      - {series: 'joinery_home_standby_in_step{instance="b",prefix="h:"}', values: 1x5 0x65}
      - {series: 'joinery_etcd_failing{instance="b"}', values: 0x60 1x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="JoineryEtcdFailing"}', value: 1}
          - {labels: '{alertname="JoineryHomeNotServed"}', value: 1}
          - {labels: '{alertname="JoineryStandbyOutOfStep"}', value: 1}
  - name: a certificate has fifteen days left, and then its replacement is bad
    interval: 1m
    input_series:
      - {series: 'joinery_certificate_expiry_timestamp_seconds{instance="a",file="tls-cert"}', values: 1296000x1600}
      - {series: 'joinery_reload_failing{instance="a"}', values: 0x1500 1x100}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 23h
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 26h
        exp_samples:
          - {labels: '{alertname="JoineryCertificateExpiring"}', value: 1}
          - {labels: '{alertname="JoineryReloadFailing"}', value: 1}
  - name: a reshard that stops at 10m
    interval: 1m
    input_series:
      - {series: 'joinery_shard_moving_slots{instance="a"}', values: 5x20}
      - {series: 'joinery_shard_map_version{instance="a"}', values: 0+9x10 90x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="JoineryReshardStopped"}', value: 1}
