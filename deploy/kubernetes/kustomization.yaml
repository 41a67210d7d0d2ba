apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sluice
resources:
  - base
  # These two need KEDA and the Prometheus Operator. Remove what the cluster lacks.
  - keda
  - prometheus
images:
  # Give newName the place that you pushed the image to.
  - name: sluice
    newName: sluice
    newTag: 0.1.0
