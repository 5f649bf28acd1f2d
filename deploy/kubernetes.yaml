# Pod I of N runs shard I/N. It needs Kubernetes 1.28, NVIDIA's device plugin, and this secret:
#
#   kubectl create secret generic cudadetect-site --from-file=cameras.ini --from-file=token
apiVersion: v1
kind: Service
metadata:
  name: cudadetect-site
spec:
  # Each pod shows its own cameras, so each has its own name.
  clusterIP: None
  selector:
    app.kubernetes.io/name: cudadetect-site
  ports:
    - name: http
      port: 8080
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cudadetect-site
spec:
  serviceName: cudadetect-site
  replicas: 2  # Keep SHARDS the same.
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: cudadetect-site
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cudadetect-site
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10000
        runAsGroup: 10000
        fsGroup: 10000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: site
          image: registry.example/cudadetect-site:0.1.0
          args:
            - --shard=$(SHARD)/$(SHARDS)
            - --history=history.db
            - --listen=0.0.0.0:8080
            - --token-file=/etc/cudadetect/token
            - /etc/cudadetect/cameras.ini
          env:
            - name: SHARDS
              value: "2"
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: TZ  # Of the hours and days in the charts.
              value: UTC
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
            limits:
              nvidia.com/gpu: 1
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: state, mountPath: /var/lib/cudadetect}
            - {name: settings, mountPath: /etc/cudadetect, readOnly: true}
            - {name: cache, mountPath: /tmp}
      volumes:
        - name: settings
          secret:
            secretName: cudadetect-site
            defaultMode: 0440
        - name: cache
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
