# Two workers that train through the servers. When one fails, both start again and resume.
apiVersion: v1
kind: Service
metadata:
  name: train
spec:
  clusterIP: None # Gives worker 0 the name train-0.train.
  publishNotReadyAddresses: true
  selector: { app: train }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimit: 12 # Each restart counts once for each worker.
  podReplacementPolicy: Failed # A worker saves before another takes its place.
  template:
    metadata:
      labels: { app: train }
    spec:
      subdomain: train
      restartPolicy: Never
      terminationGracePeriodSeconds: 120
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: worker
          image: gannet
          command: [sh, -ec]
          args:
            - >-
              exec gannet train grpc://graph-0.graph:50051,graph-1.graph:50051,graph-2.graph:50051
              --tls-ca /secrets/ca.pem --token-file /secrets/token -o /runs/first --resume
              --threads 4
          env:
            - name: RANK
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
            - name: GANNET_JOB
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - { name: WORLD_SIZE, value: "2" }
            - { name: LOCAL_RANK, value: "0" }
            - { name: MASTER_ADDR, value: train-0.train }
            - { name: MASTER_PORT, value: "29500" }
          resources:
            requests: { cpu: "4", memory: 8Gi } # As many cores as --threads.
          volumeMounts:
            - { name: runs, mountPath: /runs }
            - { name: secrets, mountPath: /secrets, readOnly: true }
      volumes:
        - name: runs
          persistentVolumeClaim: { claimName: runs }
        - name: secrets
          secret:
            secretName: gannet
            defaultMode: 0440
            items:
              - { key: ca.pem, path: ca.pem }
              - { key: token, path: token }
