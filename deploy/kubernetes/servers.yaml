# Three servers for a graph of three shards. Each holds two, so any one may be down.
apiVersion: v1
kind: Service
metadata:
  name: graph
spec:
  clusterIP: None # Clients list the servers, and choose among replicas themselves.
  publishNotReadyAddresses: true
  selector: { app: graph }
  ports:
    - { name: grpc, port: 50051 }
    - { name: metrics, port: 9090 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: graph
spec:
  serviceName: graph
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: graph }
  template:
    metadata:
      labels: { app: graph }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: graph }
      containers:
        - name: server
          image: gannet
          command: [sh, -ec]
          args:
            # --insecure is for the metrics, which are plain HTTP. Queries still need TLS.
            - >-
              exec gannet serve /data/graph --shard "$INDEX,$(( (INDEX + 1) % 3 ))"
              --listen 0.0.0.0:50051 --metrics 0.0.0.0:9090 --insecure
              --tls-cert /secrets/host.pem --tls-key /secrets/host.key --token-file /secrets/token
          env:
            - name: INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          # Kubernetes' own gRPC probe cannot speak TLS.
          readinessProbe:
            tcpSocket: { port: grpc }
            periodSeconds: 5
          livenessProbe:
            httpGet: { port: metrics, path: /metrics }
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: { cpu: "2", memory: 8Gi } # Room for two shards' files in the page cache.
          volumeMounts:
            - { name: graph, mountPath: /data, readOnly: true }
            - { name: secrets, mountPath: /secrets, readOnly: true }
      volumes:
        - name: graph
          persistentVolumeClaim: { claimName: graph }
        - name: secrets
          secret: { secretName: gannet, defaultMode: 0440 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: graph
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: graph }
