apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-worker
spec:
  # No replicas, so that applying this never undoes the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/name: sluice-worker}
  strategy:
    # A new worker is in the group before an old one stops. Old ones that still drain do not hold the rollout up.
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sluice-worker}
    spec:
      # The drain, and a minute to cancel what is left. A worker exits as soon as its tasks have ended.
      terminationGracePeriodSeconds: 600
      automountServiceAccountToken: false
      # Their SLUICE_* variables would reach every handler.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sluice-worker}
      containers:
        - name: worker
          image: sluice
          args:
            - work
            - example
            # This handler only prints each payload. Put your own in its place.
            - --exec=cat
            - --concurrency=8
            # Longer than your longest task. Change terminationGracePeriodSeconds with it.
            - --drain=9m
            - --config=/etc/sluice/kafka.properties
            - --http-host=0.0.0.0
            - --http-port=9464
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /health/live, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          # Fails only where a restart is the cure, so not while Kafka is away or the worker drains.
          livenessProbe:
            httpGet: {path: /health/live, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
            # A stuck handler would use up the whole drain, with no worker in this pod meanwhile.
            terminationGracePeriodSeconds: 60
          readinessProbe:
            httpGet: {path: /health/ready, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kafka, mountPath: /etc/sluice, readOnly: true}
            # Kafka's compression libraries unpack themselves here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: kafka, secret: {secretName: sluice-kafka}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluice-worker
spec:
  maxUnavailable: 1
  # Every worker is unready while Kafka is away, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: sluice-worker}
