#!/usr/bin/env bash
# Runs a command against a one-node SLURM cluster on loopback, and stops the cluster again.
# Needs root, and Debian's slurm-wlm and munge.    tests/slurm_cluster.sh COMMAND...
set -euo pipefail

# The job-step plugin drops SLURM_CONF, so the config must be in its default place.
conf=/etc/slurm/slurm.conf
if [ -e "$conf" ]; then
  echo "$conf exists: this machine has a cluster of its own, which is left alone." >&2
  exit 1
fi

state=$(mktemp -d /tmp/slurm.XXXXXX)
daemons=()
stop() {
  scancel --user root 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$conf" "$state"
}
trap stop EXIT

chmod 755 "$state"
mkdir "$state/controller" "$state/node"
host=$(hostname -s)
cat >"$conf" <<CONF
ClusterName=situspace
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000
PartitionName=test Nodes=$host Default=YES MaxTime=INFINITE State=UP
CONF

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" 2>"$state/munge.log" &
daemons+=($!)
sleep 1
slurmctld -D 2>"$state/controller.log" &
daemons+=($!)
slurmd -D 2>"$state/node.log" &
daemons+=($!)

for _ in $(seq 30); do
  if [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 1
done
echo "The cluster did not start:" >&2
tail "$state"/*.log >&2
exit 1
