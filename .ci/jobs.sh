# Runs parts of a script side by side. The script sets $work to a folder, and calls stop_jobs on exit.
declare -A running

say() { echo "== ${SECONDS}s: $1"; }

# start NAME COMMAND...
start() {
  set -m # A process group of its own, so that its children can be stopped with it.
  "${@:2}" </dev/null >"$work/$1.log" 2>&1 &
  running[$1]=$!
  set +m
}

# finish NAME waits for it, shows its output, and exits if it failed.
finish() {
  local status=0
  wait "${running[$1]}" || status=$?
  unset "running[$1]"
  cat "$work/$1.log"
  say "$1 ended with status $status"
  [ $status = 0 ] || exit $status
}

stop_jobs() {
  for job in "${running[@]}"; do kill -- "-$job" 2>/dev/null || true; done
}
