# snakemake --profile slurm

default-resources:
  # Your cluster's names go here. Without them, its defaults apply.
  # slurm_account: my_account
  # slurm_partition: my_partition
  mem_mb: 1000
  runtime: 10

# With `training.device: cuda`, only training needs the partition that has the GPUs.
# set-resources:
#   train:
#     slurm_partition: my_gpu_partition

executor: slurm
jobs: 150 # in the queue at once
cores: 2 # the most for one group of small jobs
local-cores: 2 # tables and figures are made where Snakemake runs
retries: 3 # a retry resumes training, with more time and memory
keep-going: true
rerun-incomplete: true
scheduler: greedy
latency-wait: 60
group-components: [prepare=4, statistics=2]
slurm-status-command: squeue # sacct, the default, hangs on clusters without accounting
