#!/usr/bin/env bash
# tests/slurm/run.sh WARPSIM, as root: a sweep on a real Slurm equals the local one, though tasks are killed
# half way and the waiting command is interrupted.
set -euo pipefail
warpsim=$(realpath "$1")
capture=$(realpath "$(dirname "$0")/../../validation/corpus/speed")
[[ ${2:-} == --on-cluster ]] || exec "$(dirname "$0")/cluster.sh" "$0" "$warpsim" --on-cluster

scratch=$(mktemp -d)
trap '(($? == 0)) || tail "$scratch"/*/*.err; rm -rf "$scratch"' EXIT
mkdir "$scratch/it's a \$study"
cd "$scratch/it's a \$study"

await() { timeout 120 sh -c "until $1; do sleep 0.05; done"; }

cp -r "$capture" "my run"
# Of three tasks, the second has the points that no launch fits on, and the others four replays each.
sweep=("$warpsim" sweep "my run" --launch 2 --launch 4 --axis "sm.max_warps=32,64" --axis "sm.registers=1x,2048,2x" --json)
# Each of these, if it reached Slurm's commands, would hide the job, keep it listed, or spoil its submission.
profile=(SQUEUE_PARTITION=other SQUEUE_NAMES=other SQUEUE_STATES=all SQUEUE_FORMAT2=name SBATCH_WAIT=1
  SBATCH_INPUT=missing SBATCH_ERROR=elsewhere SBATCH_OUTPUT=elsewhere SBATCH_ARRAY_INX=7)
on_slurm=(env "${profile[@]}" "${sweep[@]}" --csv slurm.csv --slurm --tasks 3 --sbatch=--partition=cpu)
"${sweep[@]}" --csv local.csv >local.json

# With a pipe that nobody writes in place of the second launch's program, tasks stop half way, whatever their speed.
for program in "my run"/programs/*; do
  mv "$program" held.wsp
  "$warpsim" run "my run" --launch 4 &>/dev/null || break
  mv held.wsp "$program"
done
mkfifo "$program"

"${on_slurm[@]}" >/dev/null 2>first.err &
await 'grep -q "submitted tasks 0-2" first.err && cat .warpsim-sweep-*/*.sweep1 2>/dev/null | wc -l | grep -qx 4'
await 'squeue -h -o %K | sort | paste -s -d , | grep -qx 0,2'
kill $!
wait $! || true
scancel 1
await '! squeue -h | grep -q .'
mv held.wsp "$program"

"${on_slurm[@]}" --state .warpsim-sweep-* >slurm.json 2>second.err
grep -q 'waiting for Slurm job 1,' second.err
grep -q 'submitted unfinished tasks 0,2 as' second.err
(($(cat .warpsim-sweep-*/*.log | grep -c 'replayed 2 launches, and found 2 done') == 2))
grep -q 'took 8 results .* and replayed 0$' second.err
cmp local.json slurm.json
cmp local.csv slurm.csv

rm -r .warpsim-sweep-*
"${sweep[@]}" --slurm --sbatch=--partition=none 2>refused.err && exit 1
grep -q 'sbatch did not take the job.*partition' refused.err
compgen -G '.warpsim-sweep-*' && exit 1
echo "Slurm's results equal the local ones"
