# A whole system on one machine; see docs/deployment.md. Every port is published on loopback only.
x-sluice: &sluice
  build:
    context: ../cli/target
    dockerfile: ../../deploy/Dockerfile
  restart: unless-stopped
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INTERNAL://:19092,CONTROLLER://localhost:19093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INTERNAL://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_RETENTION_MS: -1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 10s
      timeout: 20s
      retries: 12

  worker:
    <<: *sluice
    # The handler only prints each payload. Put your own in its place.
    command: [work, example, --exec, cat, --drain=9m, --http-host, 0.0.0.0, --http-port, "9464"]
    environment:
      SLUICE_BOOTSTRAP_SERVERS: kafka:19092
    # The drain, and a minute to cancel what is left. A worker exits as soon as its tasks have ended.
    stop_grace_period: 600s
    deploy:
      replicas: 2

  dashboard:
    <<: *sluice
    command: [serve, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
    environment:
      SLUICE_BOOTSTRAP_SERVERS: kafka:19092
      SLUICE_TOKEN: ${SLUICE_TOKEN:?set it to the output of openssl rand -hex 24}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/sluice.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/sluice.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/sluice.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/sluice.json:ro

volumes:
  kafka:
  prometheus:
