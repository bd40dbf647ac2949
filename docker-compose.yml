# CRAWL holds the arguments of `hubwalk crawl DIR`. See docs/cluster.md.
#
#   CRAWL="--example URL" docker compose up
#   CRAWL="--example URL --cluster head:6379" docker compose --profile cluster up --scale worker=3

x-hubwalk: &hubwalk
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:-}

services:
  crawl:
    <<: *hubwalk
    command: crawl /data/snapshot ${CRAWL:-}
    volumes: ["snapshots:/data"]
    stop_grace_period: 5m  # shards are merged when a crawl stops
    depends_on:
      worker: {condition: service_healthy, required: false}

  workbench:
    <<: *hubwalk
    # Inside its container it must listen everywhere, so it asks for a token, which its log has.
    command: serve /data/snapshot --host 0.0.0.0 --port 8642
    environment:
      HUBWALK_TOKEN: ${HUBWALK_TOKEN:-}
    volumes: ["snapshots:/data"]
    ports: ["127.0.0.1:8642:8642"]
    restart: on-failure  # until the crawl has made the snapshot

  head:
    <<: *hubwalk
    profiles: [cluster]
    command: node head:6379 --head --cores 0
    shm_size: 512m
    healthcheck: &node_is_up
      test: [CMD-SHELL, "grep -qsx raylet /proc/[0-9]*/comm"]
      interval: 3s
      retries: 40

  worker:
    <<: *hubwalk
    profiles: [cluster]
    command: node head:6379
    volumes: ["shards:/shards"]
    shm_size: 512m
    healthcheck: *node_is_up
    restart: on-failure
    depends_on:
      head: {condition: service_healthy}
    deploy:
      replicas: 2

volumes:
  snapshots:
  shards:
