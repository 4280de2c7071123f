# Pod N is the node `nN`, at tarn-N.tarn.NAMESPACE.svc.cluster.local:7878. It needs Kubernetes 1.28 or later
# (for the pod index), a Secret `tarn` with the key `token`, and a storage class with ReadWriteMany for the assets.
apiVersion: v1
kind: Service
metadata:
  name: tarn
spec:
  clusterIP: None
  # A full node is not ready, but its scenes must stay reachable.
  publishNotReadyAddresses: true
  selector: { app: tarn }
  ports: [{ name: http, port: 7878 }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tarn-assets
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 5Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tarn
spec:
  serviceName: tarn
  replicas: 2
  podManagementPolicy: Parallel
  selector: { matchLabels: { app: tarn } }
  template:
    metadata:
      labels: { app: tarn }
    spec:
      securityContext: { fsGroup: 10001, runAsNonRoot: true }
      terminationGracePeriodSeconds: 120
      containers:
        - name: tarn
          image: tarn
          imagePullPolicy: IfNotPresent
          args: [serve, --node, "n$(INDEX)", --assets-dir, /assets]
          env:
            - name: INDEX
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" } }
            - name: TARN_TOKEN
              valueFrom: { secretKeyRef: { name: tarn, key: token } }
          ports: [{ name: http, containerPort: 7878 }]
          # HAProxy reads /readyz itself. As a readiness probe it would stall a rollout at a full node.
          startupProbe:
            { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, periodSeconds: 2, failureThreshold: 150 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: "2" }
            limits: { memory: 4Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: assets, mountPath: /assets }
      volumes:
        - name: assets
          persistentVolumeClaim: { claimName: tarn-assets }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
