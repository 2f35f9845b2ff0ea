-- An invented export in the schema of Nsight Systems 2025. Two processes each call their GPU device 0.
CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO StringIds VALUES (1, 'void tile<float, (int)4>(float *)'), (2, '_Z6smoothPfi'), (3, 'no kernel has this name');

CREATE TABLE PROCESSES (globalPid INTEGER, pid INTEGER, name TEXT);
INSERT INTO PROCESSES VALUES ((1 << 48) | (100 << 24), 100, 'python3'), ((1 << 48) | (200 << 24), 200, 'viewer');

CREATE TABLE TARGET_INFO_GPU (
  id INTEGER NOT NULL, name TEXT, clockRate INTEGER, smCount INTEGER, cuDevice INTEGER, computeMajor INTEGER,
  computeMinor INTEGER);
INSERT INTO TARGET_INFO_GPU VALUES
  (0, 'NVIDIA L4', 2040000000, 58, 1, 8, 9),
  (1, 'NVIDIA H100 80GB HBM3', 1980000000, 132, 0, 9, 0);

CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId INTEGER, cudaId INTEGER NOT NULL, pid INTEGER NOT NULL);
INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (1, 0, 100), (0, 0, 200);

CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (
  start INTEGER, end INTEGER, deviceId INTEGER, greenContextId INTEGER, globalPid INTEGER, demangledName INTEGER,
  registersPerThread INTEGER, gridX INTEGER, gridY INTEGER, gridZ INTEGER, blockX INTEGER, blockY INTEGER, blockZ INTEGER,
  staticSharedMemory INTEGER, dynamicSharedMemory INTEGER, sharedMemoryExecuted INTEGER, clusterX INTEGER, clusterY INTEGER,
  clusterZ INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (400000, 450000, 0, 0, (1 << 48) | (200 << 24), 2, 31, 51, 1, 1, 16, 16, 1, 3072, 0, 32768, 0, 0, 0),
  (9000, 259000, 0, NULL, (1 << 48) | (100 << 24), 1, 64, 40, 10, 1, 256, 1, 1, 49152, 512, 233472, 2, 1, 1);

CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start INTEGER, end INTEGER);
CREATE TABLE DIAGNOSTIC_EVENT (severity INTEGER, text TEXT);
INSERT INTO DIAGNOSTIC_EVENT VALUES (1, 'CUDA injection initialized.'), (2, 'No NVTX events collected.');
