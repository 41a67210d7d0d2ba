apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice-dashboard
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sluice-dashboard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sluice-dashboard}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dashboard
          image: sluice
          args: [serve, --config=/etc/sluice/kafka.properties, --host=0.0.0.0, --port=8080]
          env:
            - name: SLUICE_TOKEN
              valueFrom:
                secretKeyRef: {name: sluice-token, key: token}
            - name: SLUICE_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: sluice-read-token, key: token, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 768Mi}
            limits: {memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kafka, mountPath: /etc/sluice, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: kafka, secret: {secretName: sluice-kafka}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice-dashboard
spec:
  selector: {app.kubernetes.io/name: sluice-dashboard}
  ports:
    - {name: http, port: 8080, targetPort: http}
