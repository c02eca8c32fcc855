joinery_part(engine USES replication)
