apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sluice-worker
spec:
  scaleTargetRef:
    name: sluice-worker
  # Never 0: delayed tasks are not backlog, and only a worker moves them into the queue.
  minReplicaCount: 2
  # The queue's partitions. A worker beyond them would be idle; sluice resize adds more.
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A worker that leaves finishes its tasks first, so it does not matter which ones go.
        scaleDown:
          stabilizationWindowSeconds: 300
          policies:
            - {type: Percent, value: 50, periodSeconds: 60}
  triggers:
    # Not the kafka trigger: one slow task holds the committed offset, so lag would count finished tasks.
    - type: metrics-api
      metadata:
        # KEDA asks from its own namespace, so this names the one in kustomization.yaml.
        url: http://sluice-dashboard.sluice.svc:8080/api/queues/example/backlog
        valueLocation: backlog
        # For each worker: about as many tasks as it finishes in the wait that you accept.
        targetValue: "500"
        authMode: bearer
      authenticationRef:
        name: sluice-read-token
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: sluice-read-token
spec:
  secretTargetRef:
    - {parameter: token, name: sluice-read-token, key: token}
