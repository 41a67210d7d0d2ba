apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: sluice-worker
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {app.kubernetes.io/name: sluice-worker}
  podMetricsEndpoints:
    - {port: metrics, interval: 15s}
