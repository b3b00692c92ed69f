#!/usr/bin/env bash
# Opt-in: run the pipeline on a real one-node Slurm on loopback, and compare it with a local run.
# Needs root, `make setup`, and Debian's slurm-wlm and munge. Arguments go to Snakemake; without
# any it is the full default run, split into shards.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
chmod 755 "$work"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
export SLURM_CONF="$work/slurm.conf"
mkdir "$work/bin" "$work/state" "$work/spool" "$work/local" "$work/cluster"

# The executor drops SLURM_* variables inside a job, so srun needs its config named again.
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$work/bin/srun"
chmod +x "$work/bin/srun"
export PATH="$work/bin:$root/.venv/bin:$PATH"

cat >"$SLURM_CONF" <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
JobCompType=jobcomp/filetxt
JobCompLoc=$work/jobs.txt
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=4000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>"$work/munged.log" &
sleep 1
slurmctld -D >"$work/slurmctld.log" 2>&1 &
slurmd -D -N localhost >"$work/slurmd.log" 2>&1 &
timeout 60 srun true || { tail "$work"/*.log; exit 1; }

run() { snakemake --snakefile "$root/Snakefile" "$@"; }
echo "shard_size: 40000" >"$work/cluster/config.yaml"
# The config is edited while the jobs wait. They must keep the settings of their submission.
(
    until [ -e "$work/cluster/results/run.json" ]; do sleep 0.1; done
    echo "sigma_w: 3" >>"$work/cluster/config.yaml"
) &
run "$@" --directory "$work/cluster" --profile "$root/profiles/slurm" \
    --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2 \
    --seconds-between-status-checks 2
grep -q sigma_w "$work/cluster/config.yaml"
run "$@" --directory "$work/local" --cores all

grep -c JobState=COMPLETED "$work/jobs.txt" | sed 's/$/ jobs ran on Slurm/'
for kind in samples tables figures; do
    diff --recursive "$work/local/results/$kind" "$work/cluster/results/$kind"
done
echo "The Slurm run and the local run are identical."
